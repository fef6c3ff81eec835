/* Connections to Redis through hiredis, with a deadline on every call. Idle ones are pooled for all
 * threads; a forked child makes its own. Other folders use remote.h and listener.h instead. */
#ifndef REMOTE_CONNECTION_H
#define REMOTE_CONNECTION_H

#include "base/settings.h"
#include "cache/format/digest.h"

typedef struct redisReply redisReply; /* hiredis's */
struct connection;

/* A command's words. */
struct redis_words {
    const struct bytes *items;
    size_t count;
};
#define WORDS(...)                                                                                 \
    ((struct redis_words){(const struct bytes[]){__VA_ARGS__},                                     \
                          sizeof((const struct bytes[]){__VA_ARGS__}) / sizeof(struct bytes)})

/* Deadlines are times of clock_now(). Each byte that is transferred extends the deadline a little,
 * so a large entry has time and a stalled server does not. Errors are worded to follow the server's
 * name. */

/* A connection for this thread alone, logged in and on its database; NULL on failure. `identity`
 * tells apart the logins to one peer. */
struct connection *connection_take(const struct peer *peer, const struct remote_settings *settings,
                                   const struct digest *identity, double *deadline,
                                   struct error *error);

/* Whether it came from the pool, and so may have been closed by the server meanwhile. */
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
