/* Listening for announcements, which say that an entry has been uploaded to the remote store. They
 * are not authenticated, so they are only hints to fetch an entry. */
#ifndef REMOTE_LISTENER_H
#define REMOTE_LISTENER_H

#include "remote/session.h"

struct announcement {
    char channel[200];
    struct digest device; /* the digest of the device's identity */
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

/* The same, but sends a PING first, so silence is an error. */
bool listener_ping(struct connection *listener, double deadline, struct announcement *announcement,
                   struct error *error);

#endif
