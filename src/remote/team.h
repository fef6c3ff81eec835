/* Entries, leases and announcements in the team's store. With NS for the namespace:
 *
 *   NS:entry:{KEY}      an envelope (envelope.h), which expires unless it is used
 *   NS:lease:{KEY}      names the machine that is making the entry, for as long as it renews that
 *   NS:entries:DEVICE   the channel on which KEY is announced; DEVICE is its identity's digest
 *
 * The braces put an entry and its lease on one node of a cluster. */
#ifndef REMOTE_TEAM_H
#define REMOTE_TEAM_H

#include "cache/format/entry.h"
#include "remote/session.h"

enum team_find {
    TEAM_FOUND,
    TEAM_ABSENT, /* or the session has failed */
    TEAM_FOREIGN,
    TEAM_FALSE
};

/* Fills an empty `file` with an authentic, sound entry for `key`, which `entry` then points into.
 */
enum team_find team_fetch(struct session *session, const struct digest *key, struct buffer *file,
                          struct entry *entry);

/* For the last two finds. */
const char *team_fault(enum team_find find);

/* Stores an entry and announces it. Returns whether it was stored. */
bool team_upload(struct session *session, const struct digest *key, struct bytes file,
                 const struct entry *entry);

/* Puts an entry's expiry off. */
void team_renew(struct session *session, const struct digest *key);

/* A lease only saves work, so its steps need not be atomic. */
#define LEASE_SECONDS 5

enum lease {
    LEASE_TAKEN, /* by this call */
    LEASE_OURS,  /* by this machine's folder, earlier */
    LEASE_THEIRS,
    LEASE_NONE /* nobody has it, and it was not taken */
};

enum lease team_lease_find(struct session *session, const struct digest *key);

/* The same, but one that is free is taken. */
enum lease team_lease_take(struct session *session, const struct digest *key);

/* These do nothing to another's lease. */
void team_lease_renew(struct session *session, const struct digest *key);
void team_lease_end(struct session *session, const struct digest *key);

#endif
