/* Adds up the counts and times of a kiln's commands. */
#include "runtime/queue/profile.h"

#include <stdlib.h>

struct profile_entry *profile_find_entry(kiln *k, const char *operation, const char *kernel)
{
    const char *name = kernel ? kernel : operation;
    /* A kernel's key includes the NUL, so that it differs from an operation's of the same name. */
    size_t length = strlen(name), key_size = length + (kernel != NULL);
    struct profile_entry *entry;
    HASH_FIND(hh, k->profile.entries, name, key_size, entry);
    if (entry || !(entry = calloc(1, sizeof *entry + length + 1)))
        return entry;
    entry->row.name = memcpy(entry->name, name, length + 1);
    entry->row.is_kernel = kernel != NULL;
    HASH_ADD_KEYPTR(hh, k->profile.entries, entry->name, key_size, entry);
    if (TABLE_ADDED(entry))
        return entry;
    free(entry);
    return NULL;
}

void profile_count(struct profile_entry *entry, size_t bytes, struct timing timing)
{
    kiln_profile_row *row = &entry->row;
    row->count++;
    row->bytes += bytes;
    if (!timing.is_known)
        return;
    double seconds = timing_seconds(timing);
    if (row->timed_count++ == 0 || seconds < row->min_seconds)
        row->min_seconds = seconds;
    if (seconds > row->max_seconds)
        row->max_seconds = seconds;
    row->total_seconds += seconds;
    row->mean_seconds = row->total_seconds / (double)row->timed_count;
    entry->timed_bytes += bytes;
    if (row->total_seconds > 0)
        row->bytes_per_second = (double)entry->timed_bytes / row->total_seconds;
}

void profile_free(kiln *k)
{
    struct profile_entry *entry = k->profile.entries;
    HASH_CLEAR(hh, k->profile.entries);
    for (struct profile_entry *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
    ARRAY_FREE(&k->profile.rows);
    buffer_free(&k->profile.text);
}
