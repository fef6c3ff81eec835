/* A peer that is a Python script. BENCH_PYTHON names the interpreter, and BENCH_PEERS the folder
 * of the scripts. */
#ifndef BENCH_PYTHON_PEER_H
#define BENCH_PYTHON_PEER_H

#include "contender.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int channel;
static pid_t child;
static size_t result_size;

static inline void send_bytes(const void *data, size_t size)
{
    if (send(channel, data, size, MSG_NOSIGNAL) != (ssize_t)size)
        fail("the input did not reach the peer's process");
}

static inline void receive(void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = read(channel, (char *)data + done, size - done);
        if (got <= 0)
            fail("the peer's process has ended");
        done += (size_t)got;
    }
}

static inline void run(const contender *self, size_t count)
{
    char done;
    dprintf(channel, "%s %zu\n", self->name, count);
    receive(&done, 1);
}

static inline void read_result(const contender *self, void *result)
{
    (void)self;
    dprintf(channel, "read 0\n");
    receive(result, result_size);
}

/* The script's standard input is `channel`, and its result has `size` bytes. */
static inline void start_python(const char *script, size_t size)
{
    char path[4096], *command[] = {getenv("BENCH_PYTHON"), path, NULL};
    const char *folder = getenv("BENCH_PEERS");
    if (!command[0] || !folder)
        fail("BENCH_PYTHON and BENCH_PEERS must be set");
    snprintf(path, sizeof path, "%s/%s", folder, script);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        fail("socketpair: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    int error = posix_spawn(&child, command[0], &actions, NULL, command, environ);
    if (error)
        fail("%s: %s", command[0], strerror(error));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    channel = ends[0];
    result_size = size;
}

static inline void stop_python(const contender *self)
{
    (void)self;
    close(channel);
    waitpid(child, NULL, 0);
}

#endif
