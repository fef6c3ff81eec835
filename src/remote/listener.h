/* Hearing the announcements of a namespace. Anyone who may publish can make one, so they are hints
 * to fetch an entry, and no more. */
#ifndef REMOTE_LISTENER_H
#define REMOTE_LISTENER_H

#include "remote/session.h"

struct announcement {
    char channel[200];
    struct digest device; /* its identity */
    struct digest key;
};

/* Subscribes on a connection of its own. Returns NULL on failure, with an error that is worded to
 * follow the server's name. */
struct connection *listener_open(const struct session *session, struct error *error);

/* Takes NULL. */
void listener_close(struct connection *listener);

/* Waits until the deadline at most. After an error, close the connection. */
bool listener_next(struct connection *listener, double deadline, struct announcement *announcement,
                   struct error *error);

/* The same, but the server is asked for a sign of life, and silence is an error. */
bool listener_ping(struct connection *listener, double deadline, struct announcement *announcement,
                   struct error *error);

#endif
