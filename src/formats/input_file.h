/* Opens and reads input files, which may be pipes. The path "-" is standard input. */
#ifndef FORMATS_INPUT_FILE_H
#define FORMATS_INPUT_FILE_H

#include "formats/error.h"

#include <stdio.h>

struct input_file {
    unsigned char *bytes;
    size_t size;
};

bool input_file_is_standard(const char *path);

/* NULL on failure. */
FILE *input_file_open(const char *path, struct format_error *error);
void input_file_close(FILE *stream);

/* Whether a file that starts with these bytes is worth reading on. */
typedef bool input_file_filter(struct input_file start);

/* These read to the end, or until `is_wanted` refuses what has arrived, because wrong input may be
 * huge or endless. The caller frees file->bytes, which is NULL after a failure. */
bool input_file_read(const char *path, input_file_filter *is_wanted, struct input_file *file,
                     struct format_error *error);
bool input_file_read_stream(FILE *stream, input_file_filter *is_wanted, struct input_file *file,
                            struct format_error *error);

#endif
