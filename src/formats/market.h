/* Reads and writes Matrix Market files of real numbers. docs/commands.md says what is accepted.
 *
 * Everything here is thread-safe and independent of the locale. */
#ifndef FORMATS_MARKET_H
#define FORMATS_MARKET_H

#include "base/buffer.h"
#include "formats/error.h"
#include "formats/market/matrix.h"

#include <stdio.h>

/* Reads the stream, which may hold anything, to its end. Memory grows with the file's real size,
 * not with the sizes that it claims, except that `allowed_rows` rows are accepted even if nearly
 * all are empty. On failure the matrix is empty. */
bool market_read(FILE *stream, size_t allowed_rows, struct market_matrix *matrix,
                 struct format_error *error);
bool market_parse(struct bytes text, size_t allowed_rows, struct market_matrix *matrix,
                  struct format_error *error);

/* A dense matrix in any order: an element is at row * row_step + column * column_step. */
struct market_array {
    const double *values;
    size_t rows, columns;
    size_t row_step, column_step;
};

/* What these write reads back bit for bit. A failure shows in the stream's error flag. The second
 * takes CSR, with a row's columns in any order. */
void market_write_array(FILE *stream, struct market_array array);
void market_write_coordinates(FILE *stream, const struct market_matrix *matrix);

#endif
