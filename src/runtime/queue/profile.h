/* A kiln's profile: the counts and times of its commands, by kernel or operation name. */
#ifndef RUNTIME_QUEUE_PROFILE_H
#define RUNTIME_QUEUE_PROFILE_H

#include "base/table.h"
#include "compile/native/track.h"
#include "runtime/state.h"

/* One for each name, kept until the kiln closes. */
struct profile_entry {
    UT_hash_handle hh;
    kiln_profile_row row;
    uint64_t timed_bytes;
    char name[];
};

/* Finds or makes the entry for `kernel`, or for `operation` if that is NULL. Returns NULL if memory
 * runs out. */
struct profile_entry *profile_find_entry(kiln *k, const char *operation, const char *kernel);

void profile_count(struct profile_entry *entry, size_t bytes, struct timing timing);
void profile_free(kiln *k);

#endif
