/* Converting a matrix to compressed columns of doubles, and scaling it for pivoting. */
#include "algo/direct/host_matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each sweep about halves the exponents, so these are enough for the range of a double. */
#define MOST_SWEEPS 16

/* A dense row that becomes a pivot row makes others dense. This factor keeps it for the end. */
#define DENSE_ROW_SCALE 0x1p-12

static double value_at(const struct matrix_arrays *arrays, size_t place)
{
    return arrays->type == KILN_DOUBLE ? ((const double *)arrays->values)[place]
                                       : ((const float *)arrays->values)[place];
}

/* Advances `next` for the column of each entry that is not zero, and stores the entry there if the
 * matrix has room for entries yet. */
static void distribute(struct host_matrix *matrix, const struct matrix_arrays *arrays, int *next)
{
    for (size_t row = 0; row < arrays->n; row++) {
        size_t start = arrays->row_starts ? arrays->row_starts[row] : row * arrays->pitch;
        size_t end = arrays->row_starts ? arrays->row_starts[row + 1] : start + arrays->n;
        for (size_t place = start; place < end; place++) {
            double value = value_at(arrays, place);
            if (value == 0)
                continue;
            int target = next[arrays->row_starts ? arrays->columns[place] : place - start]++;
            if (matrix->values) {
                matrix->rows[target] = (int)row;
                matrix->values[target] = value;
            }
        }
    }
}

static void add_up_repeats(struct host_matrix *matrix)
{
    int kept = 0, place = 0;
    for (int column = 0; column < matrix->n; column++) {
        int end = matrix->starts[column + 1];
        while (place < end) {
            int row = matrix->rows[place];
            double sum = 0;
            while (place < end && matrix->rows[place] == row)
                sum += matrix->values[place++];
            matrix->rows[kept] = row;
            matrix->values[kept] = sum;
            kept += sum != 0;
        }
        matrix->starts[column + 1] = kept;
    }
}

/* Turns each largest magnitude into a power of two near its inverse root. Returns whether any of
 * those is not 1. */
static bool to_factors(double *largest, int n)
{
    bool changes = false;
    for (int i = 0; i < n; i++) {
        largest[i] = largest[i] > 0 ? ldexp(1, -ilogb(largest[i]) / 2) : 1;
        changes |= largest[i] != 1;
    }
    return changes;
}

static void rescale(struct host_matrix *matrix, const double *rows, const double *columns)
{
    for (int column = 0; column < matrix->n; column++) {
        for (int place = matrix->starts[column]; place < matrix->starts[column + 1]; place++)
            matrix->values[place] =
                matrix->values[place] * rows[matrix->rows[place]] * columns[column];
        matrix->row_scales[column] *= rows[column];
        matrix->column_scales[column] *= columns[column];
    }
}

/* A sweep of Ruiz's method, which brings the largest entry of every row and column near 1. */
static bool equilibrate(struct host_matrix *matrix, double *rows, double *columns)
{
    for (int i = 0; i < matrix->n; i++)
        rows[i] = columns[i] = 0;
    for (int column = 0; column < matrix->n; column++)
        for (int place = matrix->starts[column]; place < matrix->starts[column + 1]; place++) {
            double size = fabs(matrix->values[place]), *row = &rows[matrix->rows[place]];
            *row = size > *row ? size : *row;
            columns[column] = size > columns[column] ? size : columns[column];
        }
    bool rows_change = to_factors(rows, matrix->n), columns_change = to_factors(columns, matrix->n);
    if (rows_change || columns_change)
        rescale(matrix, rows, columns);
    return rows_change || columns_change;
}

static bool scale(struct host_matrix *matrix)
{
    int n = matrix->n, dense_length = host_matrix_dense_length(matrix);
    double *rows = calloc((unsigned)n, 2 * sizeof *rows);
    int *lengths = host_matrix_row_lengths(matrix);
    bool has_memory = rows && lengths;
    if (has_memory) {
        double *columns = rows + n;
        for (int i = 0; i < n; i++)
            matrix->row_scales[i] = matrix->column_scales[i] = 1;
        for (int sweep = 0; sweep < MOST_SWEEPS && equilibrate(matrix, rows, columns);)
            sweep++;
        /* Only a row that is far longer than most is held back. */
        double long_row = fmax(dense_length, 10.0 * host_matrix_entries(matrix) / n);
        for (int i = 0; i < n; i++) {
            rows[i] = lengths[i] > long_row ? DENSE_ROW_SCALE : 1;
            columns[i] = 1;
        }
        rescale(matrix, rows, columns);
    }
    free(rows);
    free(lengths);
    return has_memory;
}

bool host_matrix_make(struct host_matrix *matrix, const struct matrix_arrays *arrays)
{
    size_t n = arrays->n;
    *matrix = (struct host_matrix){.n = (int)n,
                                   .starts = calloc(n + 2, sizeof(int)),
                                   .row_scales = calloc(n, sizeof(double)),
                                   .column_scales = calloc(n, sizeof(double))};
    if (!matrix->starts || !matrix->row_scales || !matrix->column_scales)
        return false;
    distribute(matrix, arrays, matrix->starts + 2);
    for (size_t i = 2; i < n + 2; i++)
        matrix->starts[i] += matrix->starts[i - 1];
    size_t room = (size_t)matrix->starts[n + 1] + 1;
    matrix->rows = calloc(room, sizeof *matrix->rows);
    matrix->values = calloc(room, sizeof *matrix->values);
    if (!matrix->rows || !matrix->values)
        return false;
    distribute(matrix, arrays, matrix->starts + 1);
    add_up_repeats(matrix);
    return scale(matrix);
}

void host_matrix_free(struct host_matrix *matrix)
{
    free(matrix->starts);
    free(matrix->rows);
    free(matrix->values);
    free(matrix->row_scales);
    free(matrix->column_scales);
    *matrix = (struct host_matrix){0};
}

int host_matrix_dense_length(const struct host_matrix *matrix)
{
    return (int)fmax(16, 10 * sqrt(matrix->n));
}

int *host_matrix_row_lengths(const struct host_matrix *matrix)
{
    int *lengths = calloc((size_t)matrix->n, sizeof *lengths);
    for (int place = 0; lengths && place < host_matrix_entries(matrix); place++)
        lengths[matrix->rows[place]]++;
    return lengths;
}
