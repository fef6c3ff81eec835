/* Running kernels/inspect.cl on a new matrix, and merging what its work-items find. */
#include "algo/solve/inspect.h"

#include "algo/common/kernel.h"
#include "algo/solve/launch.h"

#include <stdlib.h>
#include <sys/param.h>

static void merge(struct findings *all, const struct findings *part)
{
    all->not_finite_row = MIN(all->not_finite_row, part->not_finite_row);
    all->zero_diagonal_row = MIN(all->zero_diagonal_row, part->zero_diagonal_row);
    all->has_positive |= part->has_positive;
    all->has_negative |= part->has_negative;
    all->least_exponent = MIN(all->least_exponent, part->least_exponent);
    all->most_exponent = MAX(all->most_exponent, part->most_exponent);
    all->asymmetry[0] += part->asymmetry[0];
    all->asymmetry[1] += part->asymmetry[1];
    all->dominance = MAX(all->dominance, part->dominance);
    all->margin = MAX(all->margin, part->margin);
    all->weakest = MIN(all->weakest, part->weakest);
    all->skew += part->skew;
    all->slack += part->slack;
    all->reach += part->reach;
}

void inspect_matrix(kiln_solver *solver, struct error *error)
{
    kiln *k = solver->k;
    const kiln_matrix_info *matrix = &solver->matrix->info;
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
             matrix->values, buffer_or_null(matrix->columns), buffer_or_null(matrix->row_starts),
             solver->vectors, found, shape);
    kiln_read(k, found, parts, items * sizeof *parts);
    kiln_release(k, found);
    solver->matrix_version = solver->matrix->version;
    solver->findings = parts[0];
    for (size_t i = 1; i < items; i++)
        merge(&solver->findings, &parts[i]);
    free(parts);
}
