/* The summary of a kiln's commands. */
#ifndef RUNTIME_QUEUE_PROFILE_H
#define RUNTIME_QUEUE_PROFILE_H

#include "base/table.h"
#include "compile/native/track.h"
#include "runtime/state.h"

/* One for each name, kept until the kiln closes. */
struct tally {
    UT_hash_handle hh;
    kiln_profile_row row;
    uint64_t timed_bytes;
    char name[];
};

/* The tally of `kernel`, or of `operation` if that is NULL. NULL if memory runs out. */
struct tally *profile_tally(kiln *k, const char *operation, const char *kernel);

void profile_count(struct tally *tally, size_t bytes, struct timing timing);
void profile_free(kiln *k);

#endif
