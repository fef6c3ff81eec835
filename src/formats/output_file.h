/* Output files that appear whole or not at all.
 *
 * The bytes go to a temporary file beside the target, which then takes the target's name and
 * permissions. Symbolic links are followed. What cannot be replaced in that way, such as a pipe or
 * /dev/stdout, is written directly. */
#ifndef FORMATS_OUTPUT_FILE_H
#define FORMATS_OUTPUT_FILE_H

#include "formats/error.h"

#include <stdio.h>

struct output_file {
    FILE *stream;
    char *target; /* both NULL when writing directly */
    char *temporary;
};

/* Whether `path` could be written now, to find out before long work. It leaves nothing behind. */
bool output_file_check(const char *path, struct format_error *error);

/* After success, write to file->stream, then commit or discard. */
bool output_file_open(struct output_file *file, const char *path, struct format_error *error);

/* Closes the file. It fails, and discards, if any write to the stream has failed. */
bool output_file_commit(struct output_file *file, struct format_error *error);

void output_file_discard(struct output_file *file);

#endif
