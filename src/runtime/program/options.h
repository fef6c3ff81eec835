/* Checking a caller's string of build options, and putting it in a form that every driver takes. */
#ifndef RUNTIME_PROGRAM_OPTIONS_H
#define RUNTIME_PROGRAM_OPTIONS_H

#include "base/error.h"

/* Appends a caller's option string, with a space before each option, and without its -I. */
void options_normalize(struct buffer *all, const char *options, struct error *error);

#endif
