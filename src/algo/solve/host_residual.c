/* Adds the rows of b - Ax up on the host, in long double. The matrix is read a part at a time. */
#include "algo/solve/host_residual.h"

#include "algo/matrix/storage.h"
#include "algo/solve/read.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define PART_ENTRIES ((size_t)1 << 20)

/* The entries of the matrix from `first` to before `end`. A dense matrix has no `columns`. */
struct matrix_part {
    size_t first, end;
    void *values;
    uint32_t *columns;
};

/* As read_device_bytes(), for a matrix's buffer. That may be the caller's, and deny access to the
 * host. */
static void *read_array(kiln *k, cl_mem buffer, size_t offset, size_t size)
{
    if (!buffer)
        return NULL;
    cl_mem readable = kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.count = size));
    kiln_copy(k, readable, 0, buffer, offset, size, NULL);
    void *copy = read_device_bytes(k, readable, 0, size);
    kiln_release(k, readable);
    return copy;
}

static bool read_part(const kiln_solver *solver, struct matrix_part *part, size_t first)
{
    const kiln_matrix_info *info = &solver->matrix->info;
    size_t count = MIN(storage_value_bytes(info) / solver_bytes(solver, 1) - first, PART_ENTRIES);
    free(part->values);
    free(part->columns);
    *part = (struct matrix_part){
        first, first + count,
        read_array(solver->k, info->values, solver_bytes(solver, first),
                   solver_bytes(solver, count)),
        read_array(solver->k, info->columns, first * sizeof(uint32_t), count * sizeof(uint32_t))};
    return part->values && !kiln_status(solver->k);
}

/* Rows must be asked for in rising order. A dense matrix has no `starts`. */
static long double row_product(const kiln_solver *solver, struct matrix_part *part,
                               const uint32_t *starts, size_t row, const void *x)
{
    size_t start = starts ? starts[row] : row * solver->matrix->info.pitch;
    size_t end = starts ? starts[row + 1] : start + solver->n;
    long double product = 0;
    for (size_t i = start; i < end; i++) {
        if (i >= part->end && !read_part(solver, part, i))
            break;
        size_t column = part->columns ? part->columns[i - part->first] : i - start;
        product += (long double)solver_element(solver, part->values, i - part->first) *
                   solver_element(solver, x, column);
    }
    return product;
}

double host_residual(kiln_solver *solver)
{
    kiln *k = solver->k;
    uint32_t *starts =
        read_array(k, solver->matrix->info.row_starts, 0, (solver->n + 1) * sizeof *starts);
    void *x = read_solver_vector(solver, VECTOR_X),
         *residuals = read_solver_vector(solver, VECTOR_B);
    struct matrix_part part = {0};
    long double squares = 0, b_squares = 0;
    for (size_t row = 0; row < solver->n && x && residuals && !kiln_status(k); row++) {
        long double b = solver_element(solver, residuals, row);
        long double residual = b - row_product(solver, &part, starts, row, x);
        squares += residual * residual;
        b_squares += b * b;
        if (solver_is_double(solver))
            ((double *)residuals)[row] = (double)residual;
        else
            ((float *)residuals)[row] = (float)residual;
    }
    kiln_write_at(k, solver->vectors, solver_offset(solver, VECTOR_R), residuals,
                  solver_bytes(solver, solver->n), NULL);
    free(part.values);
    free(part.columns);
    free(starts);
    free(x);
    free(residuals);
    return (double)sqrtl(squares / b_squares);
}
