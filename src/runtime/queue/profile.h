/* The summary of a kiln's commands. */
#ifndef RUNTIME_QUEUE_PROFILE_H
#define RUNTIME_QUEUE_PROFILE_H

#include "base/table.h"
#include "runtime/state.h"

/* One for each name, kept until the kiln closes. */
struct tally {
    UT_hash_handle hh;
    kiln_profile_row row;
    uint64_t timed_bytes;
    char name[];
};

/* In nanoseconds, by the device's clock. */
struct timing {
    bool is_known;
    cl_ulong queued, start, end;
};

struct timing profile_read_timing(cl_event event);

static inline double timing_seconds(struct timing timing)
{
    return timing.end > timing.start ? (double)(timing.end - timing.start) * 1e-9 : 0;
}

/* The tally of `kernel`, or of `operation` if that is NULL. NULL if memory runs out. */
struct tally *profile_tally(kiln *k, const char *operation, const char *kernel);

void profile_count(struct tally *tally, size_t bytes, struct timing timing);
void profile_free(kiln *k);

#endif
