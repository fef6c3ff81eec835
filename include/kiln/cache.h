/* Looking after the cache folder.
 *
 * Functions that take kiln_options use its cache and log fields, accept NULL, and need no device.
 * They are thread-safe, and safe beside other processes. Their failures go to kiln_error(NULL). */
#ifndef KILN_CACHE_H
#define KILN_CACHE_H

#include <kiln/options.h>

typedef struct kiln_cache_stats {
    size_t size; /* set by the caller */
    char folder[4096];
    uint64_t entries;
    uint64_t pending; /* builds that wait for the finisher */
    uint64_t bytes;
    uint64_t limit;
    uint64_t hits;
    uint64_t misses;
    uint64_t remote_hits;
    uint64_t bypassed;
    double seconds_saved; /* by hits, against the compile that each one replaced */
} kiln_cache_stats;

/* Counts what is in the folder. One that does not exist yet is empty, and is not created. A folder
 * that cannot be read or trusted is KILN_CACHE_ERROR. */
KILN_API cl_int kiln_cache_get_stats(const kiln_options *options, kiln_cache_stats *stats);

/* Returns when the user's pending builds are all finished, and starts the finisher if none runs.
 * KILN_CACHE_ERROR if there is work and no finisher can or may be started. */
KILN_API cl_int kiln_cache_wait(const kiln_options *options);

/* Finishes the entries of this kiln's programs now, and waits for that. Launch the kernels first:
 * on PoCL the entry then holds the code for those launches too. An entry that cannot be finished
 * is a warning in the log, not a failure. */
KILN_API cl_int kiln_finish_entries(kiln *k);

#endif
