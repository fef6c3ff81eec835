/* Matrix Market files of real numbers. docs/commands.md says what is accepted.
 *
 * Everything here is thread-safe and independent of the locale. */
#ifndef FORMATS_MARKET_H
#define FORMATS_MARKET_H

#include "formats/error.h"

#include <stdint.h>
#include <stdio.h>

enum {
    MARKET_MAX_LENGTH = INT32_MAX, /* of rows, of columns, and of a sparse matrix's entries */
    MARKET_MAX_LINE = 1 << 20,
    /* Even an empty row takes memory, so beyond this many a file needs a byte for each. */
    MARKET_FREE_ROWS = 1 << 16
};

struct market_matrix {
    size_t rows;
    size_t columns;
    double *values; /* row after row, or the entries of CSR */

    /* NULL if the matrix is dense. Each row's columns rise, and count from 0. */
    uint32_t *row_starts;
    uint32_t *column_indices;

    size_t pairs_given_twice; /* by a symmetric file, once in each triangle */
};

/* Reads the stream, which may hold anything, to its end. Memory grows with what arrives, except
 * that the caller vouches for `expected_rows`, which may be 0. On failure the matrix is empty. */
bool market_read(FILE *stream, size_t expected_rows, struct market_matrix *matrix,
                 struct format_error *error);

size_t market_value_count(const struct market_matrix *matrix);
void market_free(struct market_matrix *matrix);

/* Writes one column that reads back bit for bit, in the way of formats/output_file.h. */
bool market_save_vector(const char *path, const double *values, size_t count,
                        struct format_error *error);

#endif
