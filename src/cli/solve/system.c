/* Computes with the system on the host. */
#include "cli/memory.h"
#include "cli/solve/parts.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static double multiply_row(const struct market_matrix *matrix, size_t row, const double *x)
{
    double sum = 0;
    if (matrix->row_starts)
        for (size_t at = matrix->row_starts[row]; at < matrix->row_starts[row + 1]; at++)
            sum += matrix->values[at] * x[matrix->column_indices[at]];
    else
        for (size_t column = 0; column < matrix->rows; column++)
            sum += matrix->values[row * matrix->columns + column] * x[column];
    return sum;
}

void system_derive_b(struct system *system)
{
    const struct market_matrix *matrix = &system->matrix;
    size_t n = matrix->rows;
    system->vector_count = 1;
    system->b = allocate(n, sizeof *system->b);
    if (matrix->columns > n) {
        report("the matrix is %zu x %zu, so it is taken as augmented: its last column is b", n,
               n + 1);
        for (size_t row = 0; row < n; row++)
            system->b[row] = matrix->values[row * matrix->columns + n];
        return;
    }
    report("no right-hand side is given, so b = A·1, which x = 1 solves");
    double *ones = allocate(n, sizeof *ones);
    for (size_t row = 0; row < n; row++)
        ones[row] = 1;
    for (size_t row = 0; row < n; row++)
        system->b[row] = multiply_row(matrix, row, ones);
    free(ones);
}

float *round_to_f32(const double *values, size_t count)
{
    float *rounded = allocate(count, sizeof *rounded);
    for (size_t i = 0; values && i < count; i++)
        rounded[i] = (float)values[i];
    return rounded;
}

/* A tiny value beside larger ones may vanish: the residuals show whether that mattered. */
static enum status check_range(const char *name, const double *values, size_t count, double least)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]) && fabs(values[i]) > fabs(largest))
            largest = values[i];
    if (largest == 0 || (fabs(largest) >= least && isfinite((float)largest)))
        return STATUS_DONE;
    return FAIL("the largest value of %s is %g, which is beyond the range of f32 (%.1e to %.1e); "
                "use --precision f64, or scale the system",
                name, largest, (double)FLT_MIN, (double)FLT_MAX);
}

enum status system_check_f32(const struct system *system)
{
    const struct market_matrix *matrix = &system->matrix;
    size_t n = matrix->rows;
    enum status status =
        check_range("the matrix", matrix->values, market_value_count(matrix), FLT_MIN);
    for (size_t i = 0; !status && i < system->vector_count; i++)
        status = check_range("the right-hand side", system->b + i * n, n, FLT_MIN);
    if (!status && system->guess)
        status = check_range("the guess", system->guess, n * system->vector_count, 0);
    return status;
}

double system_residual(const struct system *system, const double *x)
{
    double residual_squares = 0, b_squares = 0;
    for (size_t row = 0; row < system->matrix.rows; row++) {
        double residual = system->b[row] - multiply_row(&system->matrix, row, x);
        residual_squares += residual * residual;
        b_squares += system->b[row] * system->b[row];
    }
    return sqrt(residual_squares) / sqrt(b_squares);
}

static double lost_in_f32(double value)
{
    return fabs(value) < FLT_MIN ? fabs(value - (float)value) : 0;
}

double system_underflow_error(const struct system *system, const double *x)
{
    const struct market_matrix *matrix = &system->matrix;
    const uint32_t *starts = matrix->row_starts;
    double largest_error = 0, largest_x = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        size_t start = starts ? starts[row] : row * matrix->columns;
        size_t end = starts ? starts[row + 1] : start + matrix->rows;
        double lost = lost_in_f32(system->b[row]), diagonal = 0;
        for (size_t at = start; at < end; at++) {
            size_t column = starts ? matrix->column_indices[at] : at - start;
            lost += lost_in_f32(matrix->values[at]) * fabs(x[column]);
            diagonal += column == row ? matrix->values[at] : 0;
        }
        largest_error = fmax(largest_error, lost / fabs(diagonal));
        largest_x = fmax(largest_x, fabs(x[row]));
    }
    return largest_error / largest_x;
}
