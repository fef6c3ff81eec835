/* Connections to Redis, through hiredis, on which nothing takes longer than it is allowed to. Idle
 * ones wait in a table by peer, for any thread; a forked child makes its own. */
#ifndef REMOTE_CONNECTION_H
#define REMOTE_CONNECTION_H

#include "base/settings.h"
#include "cache/format/digest.h"

typedef struct redisReply redisReply; /* as hiredis has it, which a build may lack */
struct connection;

/* A command's words. */
struct redis_words {
    const struct bytes *items;
    size_t count;
};
#define WORDS(...)                                                                                 \
    ((struct redis_words){(const struct bytes[]){__VA_ARGS__},                                     \
                          sizeof((const struct bytes[]){__VA_ARGS__}) / sizeof(struct bytes)})

/* Deadlines are times of clock_now(). Bytes that flow put one off, so that a large entry has time
 * and a trickle has not. Errors are worded to follow the peer's name. */

/* A connection for this thread alone, logged in and on its database; NULL on failure. `identity`
 * tells apart the logins to one peer. */
struct connection *connection_take(const struct peer *peer, const struct remote_settings *settings,
                                   const struct digest *identity, double *deadline,
                                   struct error *error);

/* Whether it came from the table, and so may have been closed by the server meanwhile. */
bool connection_is_reused(const struct connection *connection);

/* Both take NULL. Only a connection with no reply outstanding may be given back. */
void connection_give_back(struct connection *connection);
void connection_close(struct connection *connection);

/* Sends a command and returns its reply, for freeReplyObject(). After NULL, close the connection.
 */
redisReply *connection_ask(struct connection *connection, struct redis_words words,
                           double *deadline, struct error *error);

/* The next message of a subscription. NULL with no error if none has come by the deadline. */
redisReply *connection_listen(struct connection *connection, double deadline, struct error *error);

#endif
