/* Reads and writes Matrix Market files of real numbers. docs/commands.md says what is accepted.
 *
 * Everything here is thread-safe and independent of the locale. */
#ifndef FORMATS_MARKET_H
#define FORMATS_MARKET_H

#include "formats/error.h"
#include "formats/market/matrix.h"

#include <stdio.h>

/* Reads the stream, which may hold anything, to its end. Memory grows with the file's real size,
 * not with the sizes that it claims. A caller who knows how many rows to expect passes that as
 * `expected_rows`, and so many are then allowed in any file; others pass 0. On failure the matrix
 * is empty. */
bool market_read(FILE *stream, size_t expected_rows, struct market_matrix *matrix,
                 struct format_error *error);

/* A dense matrix in any order: an element is at row * row_step + column * column_step. */
struct market_array {
    const double *values;
    size_t rows, columns;
    size_t row_step, column_step;
};

/* What this writes reads back bit for bit. A failure shows in the stream's error flag. */
void market_write_array(FILE *stream, struct market_array array);

#endif
