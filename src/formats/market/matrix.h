/* The matrix that a Matrix Market file is read into, dense or CSR, and the limits on its size. */
#ifndef FORMATS_MARKET_MATRIX_H
#define FORMATS_MARKET_MATRIX_H

#include <stdint.h>
#include <stdlib.h>

enum {
    MARKET_MAX_LENGTH = INT32_MAX, /* of rows, of columns, and of a sparse matrix's entries */
    MARKET_MAX_LINE = 1 << 20,
    /* Even an empty row takes memory, so beyond this many a matrix needs an entry for every
     * other row. With fewer, it is singular even if it is symmetric. */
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

static inline size_t market_value_count(const struct market_matrix *matrix)
{
    return matrix->row_starts ? matrix->row_starts[matrix->rows] : matrix->rows * matrix->columns;
}

static inline void market_free(struct market_matrix *matrix)
{
    free(matrix->values);
    free(matrix->row_starts);
    free(matrix->column_indices);
    *matrix = (struct market_matrix){0};
}

#endif
