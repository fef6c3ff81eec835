/* Real Redis servers for tests, on loopback. None outlives its test. */
#ifndef TESTS_TEAM_SERVER_H
#define TESTS_TEAM_SERVER_H

#include "support/support.h"

#include <hiredis/hiredis.h>

#define TEAM_SECRET "the-secret-of-the-team"

struct server {
    pid_t id;
    int port;
    const char *url;    /* redis://127.0.0.1:PORT */
    const char *socket; /* the path of its Unix socket */
    const char *const *options;
    redisContext *control; /* as the default user */
};

/* Starts one, with more of redis-server's options, which end with NULL. */
struct server *server_start(const char *const *options);
#define SERVER(...) server_start((const char *const[]){__VA_ARGS__, NULL})

/* Sets the URL, the secret, and a timeout that a busy machine does not reach. */
void use_url(const char *url);

/* Starts a plain one, and uses its URL. */
struct server *start_team(void);

void server_stop(struct server *server);

/* It comes back empty, on the same port. Its options must still be in scope. */
void server_restart(struct server *server);

/* A command in hiredis's format. The reply is no error, and is valid until the test ends. */
redisReply *server_ask(struct server *server, const char *format, ...);

/* A number in INFO, such as "total_connections_received", which counts `control` too. */
long server_number(struct server *server, const char *name);

/* How often a command, in lower case, has been carried out. */
long server_calls(struct server *server, const char *command);

/* Polls for up to a minute, until so many keys match. Returns the first, or NULL. */
const char *server_await_keys(struct server *server, const char *pattern, size_t count);

/* A socket that is bound to a free port of 127.0.0.1, and does not listen yet. */
int bind_loopback(int *port);

/* fork(), for a child that is killed when the test ends. */
pid_t fork_for_test(void);

int server_leave(void **state);
#define TEAM_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_enter, server_leave)

#endif
