/* Making a program from the cache's entries. */
#ifndef COMPILE_HIT_H
#define COMPILE_HIT_H

#include "cache/store/store.h"
#include "compile/built.h"
#include "compile/key/plan.h"

enum hit_access {
    HIT_READ_ONLY,
    HIT_MAINTAIN /* also mark entries as used, drop bad ones, and have unfinished ones finished */
};

/* Fills `built` if every target has a good entry. Otherwise returns false, and sets the reason if
 * there is more to say than that an entry is missing. */
bool hit_try(const struct plan *plan, const struct store *store, enum hit_access access,
             struct built *built);

/* The same, with an entry's file for each target that is to have no look in the store. One that
 * repeats an earlier target's key needs none. */
bool hit_try_with(const struct plan *plan, const struct store *store, enum hit_access access,
                  const struct buffer *files, struct built *built);

#endif
