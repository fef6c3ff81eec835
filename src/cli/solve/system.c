/* Loads the matrix and the vectors, and computes with them on the host. */
#include "cli/files.h"
#include "cli/memory.h"
#include "cli/number.h"
#include "cli/progress.h"
#include "cli/solve/parts.h"
#include "formats/npy.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An array of one dimension becomes a column. */
static bool convert_npy(struct npy_array *array, struct market_matrix *matrix,
                        struct format_error *error)
{
    const struct npy_shape *shape = &array->shape;
    if (shape->rank != 1 && shape->rank != 2)
        return FORMAT_FAIL(error, "its shape is %s, which is no matrix or vector",
                           npy_shape_describe(shape).text);
    matrix->rows = shape->lengths[0];
    matrix->columns = shape->rank == 2 ? shape->lengths[1] : 1;
    if (array->type == NPY_FLOAT64) {
        matrix->values = array->data;
        array->data = NULL;
        return true;
    }
    size_t count = npy_shape_count(shape), size = npy_type_size(array->type);
    kiln_type type = number_type_of_npy(array->type);
    matrix->values = allocate(count, sizeof *matrix->values);
    for (size_t i = 0; i < count; i++)
        matrix->values[i] = number_load(type, (char *)array->data + i * size);
    return true;
}

/* Not npy_load, because a pipe cannot be opened again once its first byte has been looked at. */
static bool read_npy(FILE *stream, struct market_matrix *matrix, struct format_error *error)
{
    struct input_file file;
    struct npy_array array = {0};
    bool is_read = input_file_read_stream(stream, npy_is_start, &file, error) &&
                   npy_parse(file.bytes, file.size, &array, error);
    free(file.bytes);
    is_read = is_read && convert_npy(&array, matrix, error);
    free(array.data);
    return is_read;
}

static bool read_any(FILE *stream, size_t expected_rows, struct market_matrix *matrix,
                     struct format_error *error)
{
    int first = ungetc(getc(stream), stream);
    if (first == 'P')
        return FORMAT_FAIL(error, "it is neither Matrix Market nor .npy; if it is an .npz, "
                                  "save it with scipy.io.mmwrite or numpy.save");
    return first == (unsigned char)NPY_MAGIC[0] ? read_npy(stream, matrix, error)
                                                : market_read(stream, expected_rows, matrix, error);
}

static enum status load_file(const char *path, size_t expected_rows, struct market_matrix *matrix)
{
    struct format_error error;
    FILE *stream = input_file_open(path, &error);
    if (!stream)
        return file_fail_to_read(path, &error);
    progress_start("reading %s", path);
    bool is_read = read_any(stream, expected_rows, matrix, &error);
    progress_stop();
    input_file_close(stream);
    if (!is_read)
        return file_fail_to_read(path, &error);
    if (matrix->pairs_given_twice)
        report("%s has a symmetry, yet gives %zu of its pairs in both triangles; they agree, and "
               "are not added up",
               path, matrix->pairs_given_twice);
    return STATUS_DONE;
}

static double *spread_vector(const struct market_matrix *file, size_t n)
{
    double *vector = allocate(n, sizeof *vector);
    if (!file->row_starts)
        return memcpy(vector, file->values, n * sizeof *vector);
    /* Either the row or the column is always 0. */
    for (size_t row = 0; row < file->rows; row++)
        for (size_t at = file->row_starts[row]; at < file->row_starts[row + 1]; at++)
            vector[row + file->column_indices[at]] = file->values[at];
    return vector;
}

static enum status load_vector(const char *path, const char *role, size_t n, double **vector)
{
    struct market_matrix file = {0};
    enum status status = load_file(path, n, &file);
    if (status)
        return status;
    if ((file.rows == n && file.columns == 1) || (file.rows == 1 && file.columns == n))
        *vector = spread_vector(&file, n);
    else
        status = FAIL("%s %s is %zu x %zu, but the matrix has %zu rows and needs %zu x 1", role,
                      path, file.rows, file.columns, n, n);
    market_free(&file);
    return status;
}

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

static void derive_b(struct system *system)
{
    const struct market_matrix *matrix = &system->matrix;
    size_t n = matrix->rows;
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

static enum status check_shape(const struct solve_request *request,
                               const struct market_matrix *matrix)
{
    size_t rows = matrix->rows, columns = matrix->columns;
    if (rows == 0 || columns == 0)
        return FAIL("the matrix %s is empty: it is %zu x %zu", request->matrix_path, rows, columns);
    if (rows == columns)
        return STATUS_DONE;
    if (matrix->row_starts || columns != rows + 1)
        return FAIL("the matrix %s is %zu x %zu, but must be square, or dense and n x (n+1)",
                    request->matrix_path, rows, columns);
    if (request->b_path)
        return FAIL("the matrix %s is %zu x %zu, so it is not square; leave %s out if its last "
                    "column is b",
                    request->matrix_path, rows, columns, request->b_path);
    return STATUS_DONE;
}

enum status system_load(const struct solve_request *request, struct system *system)
{
    enum status status = load_file(request->matrix_path, 0, &system->matrix);
    size_t n = system->matrix.rows;
    system->vector_count = 1;
    if (!status)
        status = check_shape(request, &system->matrix);
    if (!status && request->b_path)
        status = load_vector(request->b_path, "the right-hand side", n, &system->b);
    if (!status && request->guess_path)
        status = load_vector(request->guess_path, "the guess", n, &system->guess);
    if (!status && !request->b_path)
        derive_b(system);
    return status;
}

void system_free(struct system *system)
{
    market_free(&system->matrix);
    free(system->b);
    free(system->guess);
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
    enum status status =
        check_range("the matrix", matrix->values, market_value_count(matrix), FLT_MIN);
    if (!status)
        status = check_range("the right-hand side", system->b, matrix->rows, FLT_MIN);
    if (!status && system->guess)
        status = check_range("the guess", system->guess, matrix->rows, 0);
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
