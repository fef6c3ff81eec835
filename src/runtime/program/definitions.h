/* Macro definitions, which behave as on a C compiler's command line whatever the driver. */
#ifndef RUNTIME_PROGRAM_DEFINITIONS_H
#define RUNTIME_PROGRAM_DEFINITIONS_H

#include "base/error.h"

#include <kiln/program.h>

/* Takes a program's `defines`, and then its option string with the -D and -U in it. Appends to
 * `options` what the driver is to get as options, with a space before each and without -I. What
 * an option cannot carry is appended to `lines`, which go before the source. */
void definitions_distribute(const kiln_program_options *program, struct buffer *options,
                            struct buffer *lines, struct error *error);

#endif
