/* A square matrix in host memory, in the form that the direct solve works on. */
#ifndef ALGO_DIRECT_HOST_MATRIX_H
#define ALGO_DIRECT_HOST_MATRIX_H

#include <kiln/type.h>

/* A matrix as the device holds it. All values are finite, and all columns are below n. */
struct matrix_arrays {
    kiln_type type;
    size_t n;
    const void *values;
    const uint32_t *row_starts, *columns; /* NULL for a dense one */
    size_t pitch;                         /* of dense rows */
};

/* Compressed columns with rising rows, and neither repeats nor zeros. Each value is the original
 * one times the scales of its row and column. These are powers of two, so nothing is rounded. */
struct host_matrix {
    int n;
    int *starts, *rows;
    double *values;
    double *row_scales, *column_scales;
};

/* The arrays have fewer than 2^31 entries. Returns false if there is no memory. Either way, the
 * matrix is to be freed. */
bool host_matrix_make(struct host_matrix *matrix, const struct matrix_arrays *arrays);
void host_matrix_free(struct host_matrix *matrix);

static inline int host_matrix_entries(const struct host_matrix *matrix)
{
    return matrix->starts[matrix->n];
}

/* A row or column with more entries than this counts as dense. This is COLAMD's rule. */
int host_matrix_dense_length(const struct host_matrix *matrix);

/* The number of entries in each row, for free(); NULL if there is no memory. */
int *host_matrix_row_lengths(const struct host_matrix *matrix);

#endif
