/* Reads a matrix or vectors from any file that `kiln solve` takes, and tells the kinds apart by
 * their content. docs/commands.md says what is accepted. The locale must be "C". */
#ifndef FORMATS_MATRIX_FILE_H
#define FORMATS_MATRIX_FILE_H

#include "formats/error.h"
#include "formats/market/matrix.h"

#include <stdio.h>

struct matrix_file {
    struct market_matrix matrix;
    struct format_error remark; /* how an ambiguous file was read, or "" */

    /* An archive's NAME_b.mtx. The name is NULL if there is none, or if it was not asked for. */
    char *b_name;
    struct market_matrix b;
};

/* The stream may hold anything. Free the file after a failure too. */
bool matrix_file_read(FILE *stream, bool wants_b, struct matrix_file *file,
                      struct format_error *error);

/* The same for vectors that should have `length` elements, which may also be text or CSV. The
 * caller checks the shape. */
bool matrix_file_read_vectors(FILE *stream, size_t length, struct matrix_file *file,
                              struct format_error *error);

void matrix_file_free(struct matrix_file *file);

#endif
