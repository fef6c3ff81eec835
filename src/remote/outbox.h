/* The outbox lists the entries of a cache folder that are still to be uploaded to the remote store,
 * and receipts list those that are known to be there. Each is a small file, named by a digest of
 * the remote store and the entry's key, so one folder can work with several remote stores. */
#ifndef REMOTE_OUTBOX_H
#define REMOTE_OUTBOX_H

#include "base/array.h"
#include "remote/session.h"

/* The contents of an outbox file, byte for byte. A later release may add bytes at the end. */
struct upload {
    struct digest key;
    struct digest lock_key; /* the key whose LOCK_COMPILE is held while this one is compiled */
    unsigned char replaces; /* overwrite the remote store's entry, if any */
};

typedef ARRAY(struct upload) upload_list;

/* All take a session that has a store, and fail silently. */

/* If the outbox already has this key, does nothing unless `upload.replaces` is set. */
void outbox_add(const struct session *session, struct upload upload);
bool outbox_has(const struct session *session, const struct digest *key);
void outbox_remove(const struct session *session, const struct digest *key);

/* Appends this user's uploads for the session's remote store, oldest first. */
void outbox_list(const struct session *session, upload_list *uploads);

/* A receipt says that the remote store had the entry recently. It lapses well before the entry
 * would expire there, so that a later hit renews the entry. */
void outbox_add_receipt(const struct session *session, const struct digest *key);
bool outbox_has_receipt(const struct session *session, const struct digest *key);

/* Records that an upload failed although the server was working. Returns whether the previous
 * attempt for this key failed too. */
bool outbox_note_failure(const struct session *session, const struct digest *key);
void outbox_forget_failure(const struct session *session, const struct digest *key);

/* Whether this user's uploader is running. */
bool outbox_has_uploader(const struct session *session);

#endif
