/* What a cache folder owes to a team's store, and what it has delivered. Both are small files,
 * named by a digest of the team and the entry's key, so one folder can serve several teams. */
#ifndef REMOTE_OUTBOX_H
#define REMOTE_OUTBOX_H

#include "base/array.h"
#include "remote/session.h"

/* Stored as it is. A later release may add bytes at the end. */
struct upload {
    struct digest key;
    struct digest lock_key; /* the key whose LOCK_COMPILE is held while this one is compiled */
    unsigned char replaces; /* whatever the team has */
};

typedef ARRAY(struct upload) upload_list;

/* All take a session that has a store, and fail silently. */

/* Leaves one that is there as it is, unless this one replaces. */
void outbox_add(const struct session *session, struct upload upload);
bool outbox_has(const struct session *session, const struct digest *key);
void outbox_remove(const struct session *session, const struct digest *key);

/* Appends this user's uploads for the session's team, oldest first. */
void outbox_list(const struct session *session, upload_list *uploads);

/* A receipt says that the team had the entry lately. It lapses in time to renew that. */
void outbox_add_receipt(const struct session *session, const struct digest *key);
bool outbox_has_receipt(const struct session *session, const struct digest *key);

/* For an upload that failed on a server that was working. Returns whether the last one did too. */
bool outbox_note_failure(const struct session *session, const struct digest *key);
void outbox_forget_failure(const struct session *session, const struct digest *key);

/* Whether this user's uploader is at work. */
bool outbox_has_uploader(const struct session *session);

#endif
