/* The files that a command line names. An input named "-" is standard input. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "cli/report.h"
#include "formats/error.h"

#include <kiln/program.h>

/* The path of an input, for code that opens it by itself and does not know "-". */
const char *file_input_path(const char *name);

/* Whether writing to one name would destroy what the other has. Either may be NULL. */
bool file_is_same(const char *one, const char *other);

/* These refuse an output that is that input, or one of the files that a program includes. The
 * output may be NULL, and so may the input. */
enum status file_protect_input(const char *output, const char *input);
enum status file_protect_headers(const char *output, const kiln_program_info *program);

/* Whether the file could be written now. It refuses "-", the file that standard output or standard
 * error goes to, and those that Kiln's variables name. */
enum status file_check_output(const char *path);

enum status file_fail_to_read(const char *path, const struct format_error *error);
enum status file_fail_to_write(const char *path, const struct format_error *error);

#endif
