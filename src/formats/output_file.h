/* How the kiln program writes a file. It adds two things to base/output.h: errors as messages, and
 * signal handlers that remove the temporary file, which a library must not install. Threads may
 * have MOST_OUTPUT_FILES open between them. */
#ifndef FORMATS_OUTPUT_FILE_H
#define FORMATS_OUTPUT_FILE_H

#include "base/output.h"
#include "formats/error.h"

#define MOST_OUTPUT_FILES 16

bool output_file_check(const char *path, struct format_error *error);

/* After success, write to file->stream, then commit or discard. */
bool output_file_open(struct output_file *file, const char *path, struct format_error *error);
bool output_file_commit(struct output_file *file, struct format_error *error);
void output_file_discard(struct output_file *file);

#endif
