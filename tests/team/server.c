/* Real Redis servers for tests. */
#include "team/server.h"

#include "base/array.h"
#include "base/buffer.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static ARRAY(pid_t) children;
static ARRAY(void *) servers, replies;

int bind_loopback(int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int file = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(file, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(file, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return file;
}

pid_t fork_for_test(void)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    else
        ARRAY_PUSH(&children, child);
    return child;
}

/* One that has been reaped is left alone: its number may be another's by now. */
static void end_child(pid_t child)
{
    if (waitpid(child, NULL, WNOHANG) != 0)
        return;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void disconnect(struct server *server)
{
    redisFree(server->control);
    server->control = NULL;
}

/* Fails if the port has been taken meanwhile. The server opens its Unix socket after its port. */
static bool launch(struct server *server)
{
    const char *port = text_of("%d", server->port);
    server->url = text_of("redis://127.0.0.1:%s", port);
    server->socket = text_of("%s/redis-%s", (char *)scratch_keep(getcwd(NULL, 0)), port);
    const char *words[48] = {"redis-server", "--bind", "127.0.0.1", "--port",    port,
                             "--save",       "",       "--logfile", "redis.log", "--unixsocket",
                             server->socket};
    for (size_t from = 0, to = 11; server->options[from] && to + 1 < COUNT_OF(words); from++)
        words[to++] = server->options[from];
    server->id = fork_for_test();
    if (server->id == 0) {
        execvp(words[0], (char **)words);
        _exit(127);
    }
    for (int tries = 0; tries < 10000 && waitpid(server->id, NULL, WNOHANG) == 0; tries++) {
        server->control = redisConnectUnix(server->socket);
        if (!server->control->err)
            return true;
        disconnect(server);
        usleep(3000);
    }
    return false;
}

struct server *server_start(const char *const *options)
{
    struct server *server = scratch_keep(calloc(1, sizeof *server));
    void *item = server;
    ARRAY_PUSH(&servers, item);
    server->options = options;
    for (int tries = 0; tries < 3 && !server->control; tries++) {
        close(bind_loopback(&server->port));
        launch(server);
    }
    if (!server->control)
        fail_msg("redis-server does not start: %s",
                 count_files("redis.log") ? read_bytes("redis.log", NULL) : "is it installed?");
    return server;
}

void use_url(const char *url)
{
    setenv("KILN_REMOTE", url, 1);
    setenv("KILN_REMOTE_SECRET", TEAM_SECRET, 1);
    setenv("KILN_REMOTE_TIMEOUT", "30", 1);
}

struct server *start_team(void)
{
    static const char *const none[] = {NULL};
    struct server *server = server_start(none);
    use_url(server->url);
    return server;
}

void server_stop(struct server *server)
{
    disconnect(server);
    end_child(server->id);
}

void server_restart(struct server *server)
{
    server_stop(server);
    assert_true(launch(server));
}

redisReply *server_ask(struct server *server, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    void *item = redisvCommand(server->control, format, values);
    va_end(values);
    ARRAY_PUSH(&replies, item);
    redisReply *reply = item;
    if (!reply || reply->type == REDIS_REPLY_ERROR)
        fail_msg("%s: %s", format, reply ? reply->str : server->control->errstr);
    return reply;
}

static long number_after(struct server *server, const char *label, long fallback)
{
    const char *found = strstr(server_ask(server, "INFO all")->str, label);
    return found ? strtol(found + strlen(label), NULL, 10) : fallback;
}

long server_number(struct server *server, const char *name)
{
    long number = number_after(server, text_of("\n%s:", name), -1);
    assert_true(number >= 0);
    return number;
}

long server_calls(struct server *server, const char *command)
{
    return number_after(server, text_of("\ncmdstat_%s:calls=", command), 0);
}

const char *server_await_keys(struct server *server, const char *pattern, size_t count)
{
    redisReply *keys = server_ask(server, "KEYS %s", pattern);
    for (int tries = 0; tries < 6000 && keys->elements != count; tries++) {
        usleep(10000);
        keys = server_ask(server, "KEYS %s", pattern);
    }
    assert_int_equal(keys->elements, count);
    return count ? keys->element[0]->str : NULL;
}

int server_leave(void **state)
{
    for (size_t i = 0; i < servers.count; i++)
        disconnect(servers.items[i]);
    for (size_t i = 0; i < children.count; i++)
        end_child(children.items[i]);
    for (size_t i = 0; i < replies.count; i++)
        freeReplyObject(replies.items[i]);
    ARRAY_FREE(&servers);
    ARRAY_FREE(&children);
    ARRAY_FREE(&replies);
    return scratch_leave(state);
}
