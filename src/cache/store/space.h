/* Adding and removing the cache's files within its size limit. */
#ifndef CACHE_STORE_SPACE_H
#define CACHE_STORE_SPACE_H

#include "cache/store/store.h"

/* Writes a file, after evicting the least recently used ones if it would not fit. */
cl_int space_put(const struct store *store, enum store_area area, const struct digest *key,
                 struct bytes contents, struct error *error);

void space_remove(const struct store *store, enum store_area area, const struct digest *key);

/* What CACHEDIR.TAG and the counters take. */
#define SPACE_OF_EMPTY_FOLDER UINT64_C(8192)

/* The disk space that a file of this size is counted as: whole blocks. */
uint64_t space_for(uint64_t size);

/* An eviction: the caller sets the first two fields, and gets the rest. */
struct sweep {
    uint64_t allowed;        /* space that may stay in use */
    double used_before;      /* a calendar time; what is older goes in any case */
    uint64_t entries, bytes; /* that were removed */
    int failure;             /* why a file could not be, as an errno value */
};

/* Removes what is too old, and then the least recently used files until the rest fit. */
cl_int space_sweep(const struct store *store, struct sweep *sweep, struct error *error);

#endif
