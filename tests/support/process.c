/* Child processes for tests. */
#include "support/support.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct process process_start(const char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    const char **arguments = scratch_keep(calloc(count + 2, sizeof *arguments));
    arguments[0] = "env";
    memcpy(arguments + 1, words, count * sizeof *words);

    struct process process = {.out_file = memfd_create("out", MFD_CLOEXEC),
                              .err_file = memfd_create("err", MFD_CLOEXEC)};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, process.out_file, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process.err_file, STDERR_FILENO);
    int failure = posix_spawnp(&process.id, "env", &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(failure, 0);
    return process;
}

static char *take_output(int file)
{
    char *text = read_bytes(text_of("/proc/self/fd/%d", file), NULL);
    close(file);
    return text;
}

struct process process_finish(struct process process)
{
    int status = 0;
    assert_int_equal(waitpid(process.id, &status, 0), process.id);
    process.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    process.out = take_output(process.out_file);
    process.err = take_output(process.err_file);
    return process;
}

void check_exit(struct process process, int wanted, const char *file, int line)
{
    if (process.status == wanted)
        return;
    print_error("exit status %d, not %d\n", process.status, wanted);
    print_error("output: %s\n", process.out);
    print_error("errors: %s\n", process.err);
    _fail(file, line);
}
