/* Looking for a build's entries in the remote store, after a local miss. */
#ifndef COMPILE_FETCH_H
#define COMPILE_FETCH_H

#include "compile/hit.h"

/* Like hit_load(), for entries that the remote store has, or that another machine uploads within
 * the wait that is set. With HIT_MAINTAIN they are also put in `store`, and the caller holds the
 * compile lock.
 *
 * After false, the caller compiles. A lease may have been taken for it, which tells other machines
 * to wait, and which the uploader ends. Without a remote store, this does nothing. */
bool fetch_and_load(struct hit *hit, const struct plan *plan, const struct store *store,
                    enum hit_access access, struct built *built);

#endif
