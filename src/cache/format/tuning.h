/* A tuning's result: a record (record.h) with the magic "KILNTUNE". Its field 1 is its own key, and
 * field 2 is a text without NUL, which means nothing to the cache. */
#ifndef CACHE_FORMAT_TUNING_H
#define CACHE_FORMAT_TUNING_H

#include "cache/format/digest.h"

struct tuning_record {
    struct digest key;
    struct bytes text;
};

/* Into an empty buffer. Returns false if memory ran out. */
bool tuning_encode(const struct tuning_record *record, struct buffer *file);

/* Returns NULL, or what is wrong (record.h). `key` may be NULL, to accept any. */
const char *tuning_decode(struct bytes file, const struct digest *key,
                          struct tuning_record *record);

#endif
