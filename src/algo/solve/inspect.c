/* Running kernels/inspect.cl on a new matrix, and merging what its work-items find. */
#include "algo/solve/inspect.h"

#include "algo/solve/launch.h"

#include <stdlib.h>
#include <sys/param.h>

static void merge(struct findings *all, const struct findings *part)
{
    all->bad_column_row = MIN(all->bad_column_row, part->bad_column_row);
    all->not_finite_row = MIN(all->not_finite_row, part->not_finite_row);
    all->zero_diagonal_row = MIN(all->zero_diagonal_row, part->zero_diagonal_row);
    all->has_positive |= part->has_positive;
    all->has_negative |= part->has_negative;
    all->least_exponent = MIN(all->least_exponent, part->least_exponent);
    all->most_exponent = MAX(all->most_exponent, part->most_exponent);
    all->asymmetry[0] += part->asymmetry[0];
    all->asymmetry[1] += part->asymmetry[1];
    all->dominance = MAX(all->dominance, part->dominance);
}

static kiln_argument array_or_null(cl_mem buffer)
{
    return buffer ? kiln_untyped(buffer) : kiln_null();
}

static void run_inspection(kiln_solver *solver, struct error *error)
{
    kiln *k = solver->k;
    const struct solver_matrix *matrix = &solver->matrix;
    size_t group = MIN(solver->tuning.group, 32);
    size_t most_items = (size_t)kiln_device_describe(k)->compute_units * group * 16;
    size_t rows_each = howmany(solver->n, most_items);
    size_t items = kiln_round_up(howmany(solver->n, rows_each), group);
    struct findings *parts = calloc(items, sizeof *parts);
    if (!parts) {
        error_out_of_memory(error);
        return;
    }
    cl_mem found = kiln_buffer_from(k, KILN_UNTYPED, sizeof *parts, items, NULL);
    cl_uint4 shape = {{(cl_uint)solver->n, (cl_uint)matrix->pitch, 0, (cl_uint)rows_each}};
    kiln_run(k, launch_inspection_kernel(solver), kiln_grouped(kiln_1d(items), kiln_1d(group)),
             matrix->values, array_or_null(matrix->columns), array_or_null(matrix->row_starts),
             solver->vectors, found, shape);
    kiln_read(k, found, parts, items * sizeof *parts);
    kiln_release(k, found);
    solver->findings = parts[0];
    for (size_t i = 1; i < items; i++)
        merge(&solver->findings, &parts[i]);
    free(parts);
}

cl_int inspect_matrix(kiln_solver *solver, struct error *error)
{
    run_inspection(solver, error);
    if (error->code || kiln_status(solver->k))
        return error->code;
    unsigned row = solver->findings.bad_column_row;
    if (row != NO_ROW)
        error_set(error, CL_INVALID_VALUE,
                  "an entry from row_starts[%u] on has a column that is not 0 to %zu", row,
                  solver->n - 1);
    return error->code;
}
