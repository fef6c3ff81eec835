/* The tally: a file to which the layer, in any number of processes, appends a line for each thing
 * that it does, and which `kiln exec` adds up. A line is a word, the microseconds spent and the
 * microseconds saved; or "key" and the key of an entry that a build used or made. */
#ifndef FORMATS_TALLY_H
#define FORMATS_TALLY_H

#include "base/buffer.h"

#include <stdint.h>

/* Names the file, which must exist. */
#define TALLY_VARIABLE "KILN_TALLY"

enum tally_event {
    TALLY_LOADED, /* a loader has started the layer */
    TALLY_ENDED,  /* and that process has waited for its entries */
    TALLY_HIT,
    TALLY_MISS,
    TALLY_BYPASS,
    TALLY_EVENT_COUNT
};

struct tally {
    uint64_t counts[TALLY_EVENT_COUNT];
    double seconds_spent; /* in builds */
    double seconds_saved;
};

/* Fails silently: no program should suffer for a statistic. */
void tally_append(const char *path, enum tally_event event, double spent, double saved);

/* A forked child's first key also counts as TALLY_LOADED, because its parent does not wait for the
 * child's entries. */
void tally_append_key(const char *path, const char *key);

/* Appends each key, followed by a NUL. One may come more than once. */
void tally_read_keys(const char *path, struct buffer *keys);

/* Adds a whole tally to another's file. */
void tally_append_all(const char *path, struct tally tally);

/* All zeros if the file cannot be read. */
struct tally tally_read(const char *path);

#endif
