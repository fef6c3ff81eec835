/* A cache hit: making a program from the entries of a folder. */
#ifndef COMPILE_HIT_H
#define COMPILE_HIT_H

#include "cache/format/entry.h"
#include "cache/store/store.h"
#include "compile/built.h"
#include "compile/key/plan.h"

enum hit_access {
    HIT_READ_ONLY,
    HIT_MAINTAIN /* also mark entries as used, and remove bad ones */
};

struct hit_item {
    struct buffer file;
    struct entry entry;   /* points into `file` */
    struct buffer binary; /* what the driver was given */
};

/* The entries that a program was made from. Starts as all zeros. */
struct hit {
    struct hit_item *items; /* one for each target */
    size_t count;
    enum hit_access access;
};

/* Fills `hit` and `built` if every target has a good entry. Otherwise returns false, and sets the
 * reason in `built` if there is more to say than that an entry is missing.
 *
 * `files` is NULL, or has a buffer for each target. One that is not empty is used in place of the
 * store's file for that key. */
bool hit_load(struct hit *hit, const struct plan *plan, const struct store *store,
              enum hit_access access, const struct buffer *files, struct built *built);

void hit_free(struct hit *hit);

#endif
