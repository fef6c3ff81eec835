/* A stream whose start can be looked at before it is read, even from a pipe, and which is unpacked
 * on the way if it is compressed with gzip. */
#ifndef FORMATS_INPUT_STREAM_H
#define FORMATS_INPUT_STREAM_H

#include "base/buffer.h"
#include "formats/error.h"

#include <stdint.h>
#include <stdio.h>

/* A file may unpack to so many times its size, or to a fixed allowance if that is more. */
enum {
    INPUT_MAX_RATIO = 100
};

struct input_stream;

/* NULL on failure. `file` stays the caller's. */
struct input_stream *input_stream_open(FILE *file, uint64_t allowance, struct format_error *error);

/* The first few thousand bytes of the contents, or all of a shorter file. */
struct bytes input_stream_start(const struct input_stream *input);

/* The contents, from their first byte. Checksums are known to be right only at the end. */
FILE *input_stream_contents(const struct input_stream *input);

/* How much has been read of the file itself. */
uint64_t input_stream_packed_size(const struct input_stream *input);

/* Returns false and replaces the error if the file is damaged or past the limit, because that is
 * then the cause of whatever a reader found wrong with the contents. */
bool input_stream_close(struct input_stream *input, struct format_error *error);

#endif
