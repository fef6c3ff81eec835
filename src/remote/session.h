/* A session is one thread's use of the remote store: the settings, the secret and the first error.
 * After an error, the session's later commands do nothing.
 *
 * An error also begins a pause: for KILN_REMOTE_PAUSE, builds in this and other processes do not
 * contact the server, so that a dead one costs one timeout and not one for each build. */
#ifndef REMOTE_SESSION_H
#define REMOTE_SESSION_H

#include "cache/store/store.h"
#include "remote/envelope.h"

/* Borrows the settings and the store. */
struct session {
    const struct remote_settings *settings;
    const struct store
        *store;      /* the cache folder, which tells other processes of a pause; or NULL */
    bool may_record; /* the settings allow writing to that folder */
    struct seal seal;
    struct digest remote_id; /* a digest of the server, database, namespace and secret */
    struct digest login;     /* the same, with the user, password and TLS settings too */
    struct peer peer;        /* the node that answered last */
    struct error error;
    struct error refusal; /* the server refuses writes, as when it is full or read-only */
};

/* Opens no socket. Fails if there is no secret, or the address needs TLS that this build lacks.
 * Close the session whatever the result. */
cl_int session_open(struct session *session, const struct settings *settings,
                    const struct store *store);
void session_close(struct session *session);

/* If a pause is in force, sets the session's error or refusal to the one that began it. */
cl_int session_check_pause(struct session *session);

/* Moves `cause` into the session and begins a pause, of all commands or of writes alone. `cause` is
 * worded to follow the server's name, as in "is full". */
void session_fail(struct session *session, struct error *cause);
void session_fail_writes(struct session *session, struct error *cause);

/* Why nothing can be written at the moment, or NULL. */
const char *session_write_error(const struct session *session);

#endif
