/* Turning a caller's files, text and definitions into one request to the compiler. */
#ifndef RUNTIME_SOURCE_H
#define RUNTIME_SOURCE_H

#include "base/error.h"
#include "compile/request.h"

#include <kiln/program.h>

/* A stretch of the text that came from one place. */
struct source_piece {
    const char *name; /* borrowed from the options */
    size_t first_line;
};

/* Starts as all zeros. */
struct source {
    struct request request; /* points into the rest */
    struct buffer pieces;   /* of struct source_piece */
    struct buffer name, text, options, folders;
};

/* Free the source whatever the result. */
cl_int source_assemble(struct source *source, const kiln_program_options *options,
                       struct error *error);
void source_free(struct source *source);

#endif
