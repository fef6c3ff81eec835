/* An envelope is an entry as the remote store holds it. Entries are code, so each is authenticated
 * with a secret that the store's users share:
 *
 *   magic         "KILNTEAM"
 *   version       4 bytes, little-endian
 *   fingerprint   8 bytes that tell one secret from another
 *   code          keyed BLAKE2b-256 of all the above, the namespace, the key and the entry
 *   entry         (entry.h) */
#ifndef REMOTE_ENVELOPE_H
#define REMOTE_ENVELOPE_H

#include "cache/format/digest.h"

/* What envelopes are signed with. */
struct seal {
    struct digest secret; /* the digest of the shared secret */
    const char *name_space;
};

/* A digest of `parts` that only holders of the secret can make. */
struct digest envelope_sign(const struct seal *seal, const struct bytes *parts, size_t count);

void envelope_wrap(const struct seal *seal, const struct digest *key, struct bytes entry,
                   struct buffer *envelope);

enum envelope_verdict {
    ENVELOPE_AUTHENTIC,
    ENVELOPE_FOREIGN, /* of another secret, or of a later release */
    ENVELOPE_INVALID  /* damaged, forged, or made for another key or namespace */
};

/* Sets `entry` only if it is authentic, and looks at nothing in it. */
enum envelope_verdict envelope_open(const struct seal *seal, const struct digest *key,
                                    struct bytes envelope, struct bytes *entry);

#endif
