/* The options that commands share, and the calls to the library that follow from them. */
#ifndef CLI_LIBRARY_H
#define CLI_LIBRARY_H

#include "cli/option.h"

#include <kiln/kiln.h>

extern const struct command_option device_option;
extern const struct command_option define_option;
extern const struct command_option include_option;
extern const struct command_option compiler_option;

#define BUILD_OPTIONS &define_option, &include_option, &compiler_option

/* Of the environment. NULL if it is unset or empty, as the library has it. */
const char *variable_value(const char *name);

kiln_options library_options(const struct command_line *line);

enum status library_open(const struct command_line *line, kiln **k);
void library_close(kiln *k);

/* kiln_program_create() or kiln_compile(). */
typedef cl_program program_maker(kiln *k, const kiln_program_options *options);

/* Builds one file with the line's BUILD_OPTIONS. A failure sticks to the kiln. */
cl_program library_build(kiln *k, const struct command_line *line, const char *name,
                         program_maker *make);

/* kiln_error() without the name of the C function, which means nothing in a shell. */
const char *library_error(const kiln *k);

/* Reports the kiln's failure, if it has one, and clears it. */
enum status library_check(kiln *k);

/* Reports the failure of a call that has no kiln. */
enum status library_fail(void);

#endif
