/* The program's output files: base/output.h, with failures in words, and with the temporary name
 * removed if a signal ends the program. Only one file may be open at a time. */
#ifndef FORMATS_OUTPUT_FILE_H
#define FORMATS_OUTPUT_FILE_H

#include "base/output.h"
#include "formats/error.h"

bool output_file_check(const char *path, struct format_error *error);

/* After success, write to file->stream, then commit or discard. */
bool output_file_open(struct output_file *file, const char *path, struct format_error *error);
bool output_file_commit(struct output_file *file, struct format_error *error);
void output_file_discard(struct output_file *file);

#endif
