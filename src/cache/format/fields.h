/* The encoding inside everything that Kiln hashes or stores: a run of fields, each
 *
 *   tag      4 bytes, little-endian
 *   length   4 bytes, little-endian
 *   value    `length` bytes; a number is 8 bytes, little-endian; a value may itself be fields
 *
 * A tag may repeat. Readers pass over tags that they do not know. */
#ifndef CACHE_FORMAT_FIELDS_H
#define CACHE_FORMAT_FIELDS_H

#include "base/buffer.h"

#include <stdint.h>

struct field {
    uint32_t tag;
    struct bytes value;
};

void fields_add(struct buffer *fields, uint32_t tag, struct bytes value);
void fields_add_number(struct buffer *fields, uint32_t tag, uint64_t number);

/* All that is appended between these two calls becomes one field's value. */
size_t fields_begin(struct buffer *fields, uint32_t tag);
void fields_end(struct buffer *fields, size_t begun);

/* Takes the first field off `rest`. Returns false at the end, and at a field that is cut short,
 * which stays in `rest`. */
bool fields_next(struct bytes *rest, struct field *field);

/* The same, passing over other tags. */
bool fields_next_tagged(struct bytes *rest, uint32_t tag, struct bytes *value);

/* Of the first field with this tag: empty or zero if there is none. */
struct bytes fields_find(struct bytes fields, uint32_t tag);
uint64_t fields_find_number(struct bytes fields, uint32_t tag);

#endif
