/* A bundle: entries in one file. It is a record (record.h) with the magic "KILNBNDL", whose fields
 * with tag 1 are whole entry files. It has no file names: an entry's comes from its own manifest.
 */
#ifndef CACHE_FORMAT_BUNDLE_H
#define CACHE_FORMAT_BUNDLE_H

#include "base/buffer.h"

#include <stdint.h>

#define BUNDLE_SIZE_LIMIT (UINT64_C(8) << 30)

/* Start an empty buffer, add entries, and record_seal() it. */
void bundle_begin(struct buffer *bundle);
void bundle_add(struct buffer *bundle, struct bytes entry_file);

/* Verifies the file and every entry in it. Returns NULL, or what is wrong (record.h). */
const char *bundle_open(struct bytes file, struct bytes *entries);

/* The same in steps, while the file is being read, so that a bad one is refused early. `checked`
 * starts at zero, and keeps each entry from being verified twice. */
const char *bundle_check_start(struct bytes start, size_t *checked);
const char *bundle_check_rest(struct bytes file, size_t checked, struct bytes *entries);

/* Takes the first entry's file off what bundle_open() gave. */
bool bundle_next(struct bytes *entries, struct bytes *entry_file);

/* As bundle_add() and bundle_next(), for tuning results (tuning.h), whose fields have tag 2. */
void bundle_add_tuning(struct buffer *bundle, struct bytes tuning_file);
bool bundle_next_tuning(struct bytes *entries, struct bytes *tuning_file);

#endif
