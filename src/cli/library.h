/* The options that commands share, and the calls to the library that follow from them. */
#ifndef CLI_LIBRARY_H
#define CLI_LIBRARY_H

#include "cli/command.h"

#include <kiln/kiln.h>

extern const struct command_option device_option;
extern const struct command_option define_option;
extern const struct command_option include_option;
extern const struct command_option compiler_option;

#define BUILD_OPTIONS &define_option, &include_option, &compiler_option

kiln_options library_options(const struct command_line *line);

enum status library_open(const struct command_line *line, kiln **k);

/* For one file, with the line's BUILD_OPTIONS. */
kiln_program_options library_program_options(const struct command_line *line,
                                             const char *const *path);

/* Builds one file with the line's BUILD_OPTIONS. */
enum status library_build(kiln *k, const struct command_line *line, const char *path,
                          cl_program *program);

/* kiln_error() without the name of the C function, which means nothing in a shell. */
const char *library_error(const kiln *k);

/* Reports the kiln's failure, if it has one, and clears it. */
enum status library_check(kiln *k);

/* Reports the failure of a call that has no kiln. */
enum status library_fail(void);

#endif
