/* The files that a command line names. An input named "-" is standard input. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "cli/report.h"
#include "formats/error.h"

/* For what opens an input by itself, as the library does. */
const char *file_input_path(const char *name);

/* Whether writing to one name would destroy what the other has. Either may be NULL. */
bool file_is_same(const char *one, const char *other);

/* Refuses "-" as an output. */
enum status file_check_output_name(const char *path);

/* That, and whether the file could be written now. */
enum status file_check_output(const char *path);

enum status file_fail_to_read(const char *path, const struct format_error *error);
enum status file_fail_to_write(const char *path, const struct format_error *error);

#endif
