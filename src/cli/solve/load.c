/* Loads the matrix and the vectors, and checks that their shapes fit together. */
#include "cli/display.h"
#include "cli/files.h"
#include "cli/memory.h"
#include "cli/progress.h"
#include "cli/solve/parts.h"
#include "formats/input_file.h"
#include "formats/matrix_file.h"

#include <string.h>

/* Sparse vectors are filled with zeros, so a tiny file could ask for any amount of memory. */
enum {
    MAX_VECTORS = 1 << 16,
    MAX_FILLED_VALUES = 1 << 27
};

/* Reads the matrix if `n` is 0, and otherwise vectors. Free the file after a failure too. */
static enum status load_file(const char *path, size_t n, bool wants_b, struct matrix_file *file)
{
    *file = (struct matrix_file){0};
    struct format_error error;
    FILE *stream = input_file_open(path, &error);
    if (!stream)
        return file_fail_to_read(path, &error);
    progress_start("reading %s", path);
    bool is_read = n ? matrix_file_read_vectors(stream, n, file, &error)
                     : matrix_file_read(stream, wants_b, file, &error);
    progress_stop();
    input_file_close(stream);
    if (!is_read)
        return file_fail_to_read(path, &error);
    if (*file->remark.text)
        report("%s: %s", path, file->remark.text);
    if (file->matrix.pairs_given_twice)
        report("%s has a symmetry, yet gives %zu of its pairs in both triangles; they agree, and "
               "are not added up",
               path, file->matrix.pairs_given_twice);
    return STATUS_DONE;
}

/* Lays the columns out one after another. A single row comes out the same as a single column. */
static double *spread_columns(const struct market_matrix *table)
{
    const uint32_t *starts = table->row_starts;
    double *vectors = allocate(table->rows * table->columns, sizeof *vectors);
    for (size_t row = 0; row < table->rows; row++) {
        size_t start = starts ? starts[row] : row * table->columns;
        size_t end = starts ? starts[row + 1] : start + table->columns;
        for (size_t at = start; at < end; at++) {
            size_t column = starts ? table->column_indices[at] : at - start;
            vectors[column * table->rows + row] = table->values[at];
        }
    }
    return vectors;
}

static enum status take_vectors(const struct market_matrix *table, const char *role,
                                const char *name, size_t n, double **vectors, size_t *count)
{
    bool is_row = table->rows == 1 && table->columns == n;
    *count = is_row ? 1 : table->columns;
    if (!is_row && (table->rows != n || *count == 0))
        return FAIL("%s %s is %zu x %zu, but the matrix has %zu rows and needs columns of as many",
                    role, name, table->rows, table->columns, n);
    if (*count > MAX_VECTORS)
        return FAIL("%s %s has %zu columns, and the limit is %d", role, name, *count, MAX_VECTORS);
    if (table->row_starts && *count > 1 && *count > MAX_FILLED_VALUES / n)
        return FAIL("%s %s is %zu x %zu, and the limit for sparse vectors is %d values", role, name,
                    n, *count, MAX_FILLED_VALUES);
    *vectors = spread_columns(table);
    return STATUS_DONE;
}

static enum status load_vectors(const char *path, const char *role, size_t n, double **vectors,
                                size_t *count)
{
    struct matrix_file file;
    enum status status = load_file(path, n, false, &file);
    if (!status)
        status = take_vectors(&file.matrix, role, path, n, vectors, count);
    matrix_file_free(&file);
    return status;
}

static enum status load_b(const struct solve_request *request, const struct matrix_file *file,
                          struct system *system)
{
    static const char role[] = "the right-hand side";
    size_t n = system->matrix.rows;
    if (request->b_path)
        return load_vectors(request->b_path, role, n, &system->b, &system->vector_count);
    if (!file->b_name) {
        system_derive_b(system);
        return STATUS_DONE;
    }
    report("b is the archive's %s", file->b_name);
    return take_vectors(&file->b, role, file->b_name, n, &system->b, &system->vector_count);
}

static enum status load_guess(const char *path, struct system *system)
{
    size_t count = 0;
    enum status status =
        load_vectors(path, "the guess", system->matrix.rows, &system->guess, &count);
    if (!status && count != system->vector_count)
        return FAIL("the guess %s has %zu column%s, but the right-hand side has %zu", path, count,
                    plural(count), system->vector_count);
    return status;
}

/* `b_name` is NULL if no file gives b. */
static enum status check_shape(const char *path, const struct market_matrix *matrix,
                               const char *b_name)
{
    size_t rows = matrix->rows, columns = matrix->columns;
    if (rows == 0 || columns == 0)
        return FAIL("the matrix %s is empty: it is %zu x %zu", path, rows, columns);
    if (rows == columns)
        return STATUS_DONE;
    if (matrix->row_starts || columns != rows + 1)
        return FAIL("the matrix %s is %zu x %zu, but must be square, or dense and n x (n+1)", path,
                    rows, columns);
    if (b_name)
        return FAIL("the matrix %s is %zu x %zu, so it is not square; leave %s out if its last "
                    "column is b",
                    path, rows, columns, b_name);
    return STATUS_DONE;
}

enum status system_load(const struct solve_request *request, struct system *system)
{
    struct matrix_file file;
    enum status status = load_file(request->matrix_path, 0, !request->b_path, &file);
    system->matrix = file.matrix;
    file.matrix = (struct market_matrix){0};
    if (!status)
        status = check_shape(request->matrix_path, &system->matrix,
                             request->b_path ? request->b_path : file.b_name);
    if (!status)
        status = load_b(request, &file, system);
    matrix_file_free(&file);
    if (!status && request->guess_path)
        status = load_guess(request->guess_path, system);
    return status;
}

void system_free(struct system *system)
{
    market_free(&system->matrix);
    free(system->b);
    free(system->guess);
}
