/* The remote store: a Redis server through which machines share entries. With NS for the namespace,
 * it holds entries, leases and announcements:
 *
 *   NS:entry:{KEY}      an envelope (envelope.h), which expires unless it is used
 *   NS:lease:{KEY}      names the machine that is making the entry, for as long as it renews that
 *   NS:entries:DEVICE   the channel on which KEY is announced; DEVICE is its identity's digest
 *
 * The braces put an entry and its lease on one node of a cluster. */
#ifndef REMOTE_REMOTE_H
#define REMOTE_REMOTE_H

#include "cache/format/entry.h"
#include "remote/session.h"

enum remote_find {
    REMOTE_FOUND,
    REMOTE_ABSENT,  /* or the session has failed */
    REMOTE_FOREIGN, /* made with another secret, or by a later release */
    REMOTE_INVALID  /* damaged, forged, or made for another key */
};

/* Fills an empty `file` with an authentic, sound entry for `key`, which `entry` then points into.
 */
enum remote_find remote_fetch(struct session *session, const struct digest *key,
                              struct buffer *file, struct entry *entry);

/* The message for REMOTE_FOREIGN or REMOTE_INVALID. */
const char *remote_fault(enum remote_find find);

/* Stores an entry and announces it. Returns whether it was stored. */
bool remote_upload(struct session *session, const struct digest *key, struct bytes file,
                   const struct entry *entry);

/* Restarts the time until an entry expires. */
void remote_renew(struct session *session, const struct digest *key);

/* A lease tells other machines that this one is compiling an entry, so that they can wait for it.
 * It only saves work, so its steps need not be atomic. */
#define LEASE_SECONDS 5

enum lease {
    LEASE_TAKEN, /* by this call */
    LEASE_OURS,  /* by this machine's folder, earlier */
    LEASE_THEIRS,
    LEASE_NONE /* nobody has it, and it was not taken */
};

enum lease remote_lease_find(struct session *session, const struct digest *key);

/* The same, but one that is free is taken. */
enum lease remote_lease_take(struct session *session, const struct digest *key);

/* These do nothing to another's lease. */
void remote_lease_renew(struct session *session, const struct digest *key);
void remote_lease_end(struct session *session, const struct digest *key);

#endif
