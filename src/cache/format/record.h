/* The frame around every file that Kiln stores:
 *
 *   magic      8 bytes that say what kind of file it is
 *   version    4 bytes, little-endian
 *   fields     (fields.h)
 *   checksum   BLAKE2b-256 of all that comes before it */
#ifndef CACHE_FORMAT_RECORD_H
#define CACHE_FORMAT_RECORD_H

#include "base/buffer.h"

/* A new field needs no new version. In the cache folder, earlier releases would remove a later
 * version as faulty, so it needs a new file ending too (docs/compatibility.md). */
#define RECORD_VERSION 1

/* The largest file, and the largest binary before compression. */
#define RECORD_SIZE_LIMIT ((size_t)1 << 30)

/* Start an empty buffer, add fields, and seal it. Sealing returns false if memory ran out. */
void record_begin(struct buffer *record, const char magic[8]);
bool record_seal(struct buffer *record);

/* Verifies a file and finds its fields. Returns NULL, or what is wrong with it, worded to follow
 * "it is". */
const char *record_open(struct bytes file, const char magic[8], struct bytes *fields);

/* Checks only the magic and the version, for a file that is still being read. The last of the
 * fields may be incomplete. */
const char *record_check_start(struct bytes file, const char magic[8], struct bytes *fields);

enum compression {
    COMPRESS_QUICKLY, /* while a program waits */
    COMPRESS_WELL     /* in the finisher */
};

/* The first appends a zstd frame, and the second appends the contents of one. They return false on
 * failure. */
bool record_compress(struct buffer *frame, struct bytes plain, enum compression compression);
bool record_expand(struct buffer *plain, struct bytes frame);

#endif
