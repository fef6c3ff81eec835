/* The folder's running totals: the file "counters", which holds one 8-byte little-endian number
 * for each name below. Counters past the end of the file are zero, and any that a later release
 * adds are left as they are. */
#ifndef CACHE_STORE_COUNTERS_H
#define CACHE_STORE_COUNTERS_H

#include "cache/store/store.h"

/* The order is stored: add at the end. */
enum counter {
    COUNTER_SPACE, /* bytes in use, or zero if unknown (space.h) */
    COUNTER_HITS,
    COUNTER_MISSES,
    COUNTER_REMOTE_HITS,
    COUNTER_BYPASSED,
    COUNTER_MICROSECONDS_SAVED,
    COUNTER_COUNT
};

struct counters {
    uint64_t values[COUNTER_COUNT];
};

struct counters counters_read(const struct store *store);

/* Whether a file of that name is there that Kiln did not make. It is left alone, and nothing is
 * counted. */
bool counters_are_foreign(const struct store *store);

/* Both fail silently: no build should suffer for a statistic. */
void counters_add(const struct store *store, const struct counters *amounts);
void counters_set(const struct store *store, enum counter counter, uint64_t value);

#endif
