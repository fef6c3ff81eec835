/* One thread's dealings with the team's store: commands that follow a cluster's redirects, and the
 * pause that a failure brings. The first failure sticks, and later commands do nothing. */
#ifndef REMOTE_SESSION_H
#define REMOTE_SESSION_H

#include "cache/store/store.h"
#include "remote/connection.h"
#include "remote/envelope.h"

/* Borrows the settings and the store. */
struct session {
    const struct team_settings *settings;
    const struct store *store; /* where later processes learn of a pause; may be NULL */
    bool may_record;           /* in that store */
    struct seal seal;
    struct digest team;  /* stands for the server, database, namespace and secret */
    struct digest login; /* and for the user, password and TLS too */
    struct peer peer;    /* the node that answered last */
    struct error error;
    struct error refusal; /* of writes alone, by a server that is full or read-only */
};

/* Opens no socket. Fails if there is no secret, or the address needs TLS that this build lacks.
 * Close the session whatever the result. */
cl_int session_open(struct session *session, const struct settings *settings,
                    const struct store *store);

/* Makes a recent failure, of this process or another, the session's own. */
cl_int session_heed_pause(struct session *session);

void session_close(struct session *session);

enum access {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_OPTIONAL /* the server may refuse it */
};

/* The reply, for freeReplyObject(); NULL if there is none or it is an error. */
redisReply *session_ask(struct session *session, enum access access, struct words words);

/* Moves `cause`, which is worded to follow the peer's name, into the session, and begins a pause.
 */
void session_fail(struct session *session, struct error *cause);

/* Why nothing can be written at the moment, or NULL. */
const char *session_obstacle(const struct session *session);

#endif
