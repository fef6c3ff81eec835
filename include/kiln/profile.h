/* Where the device's time went, for a kiln that was opened with `.profile = true`. On any other,
 * these are CL_INVALID_OPERATION. Each first waits for all queues, and fails as kiln_wait()
 * does. */
#ifndef KILN_PROFILE_H
#define KILN_PROFILE_H

#include <kiln/base.h>

/* Made by Kiln only; later releases add fields at the end. */
typedef struct kiln_profile_row {
    const char *name; /* a kernel's, or an operation's such as "kiln_read" */
    bool is_kernel;
    uint64_t count;       /* of commands that completed */
    uint64_t timed_count; /* of those on a queue with profiling, which the times cover */
    double total_seconds, min_seconds, max_seconds, mean_seconds;
    uint64_t bytes;
    double bytes_per_second;
} kiln_profile_row;

/* One row for each kernel and each kind of transfer, longest total first, followed by NULL. The
 * list is valid until the next call from this header. Later commands update its rows. */
KILN_API const kiln_profile_row *const *kiln_profile(kiln *k);

/* The same as a table to print, valid until the next call from this header. It is "" on failure. */
KILN_API const char *kiln_profile_text(kiln *k);

/* Starts the summary afresh, such as after a warm-up. */
KILN_API cl_int kiln_profile_reset(kiln *k);

#endif
