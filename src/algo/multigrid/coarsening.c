/* Building and queueing the kernels that make a coarser level. */
#include "algo/multigrid/coarsening.h"

#include <string.h>

#define ROW_ARGUMENTS 8
#define MOST_ARGUMENTS 16

extern const char multigrid_rows_text[], multigrid_aggregate_text[], multigrid_interpolation_text[];

cl_mem coarsening_buffer(const struct coarsening *coarsening, kiln_type type, size_t count)
{
    struct matrix_job *job = coarsening->job;
    return kiln_object_keep(job->k, job, job_result(job, type, count));
}

size_t coarsening_add_up(const struct coarsening *coarsening, cl_mem lengths)
{
    cl_uint total = 0;
    job_add_up_lengths(coarsening->job, lengths);
    kiln_read_at(coarsening->job->k, lengths, coarsening->a.row_count * sizeof total, &total,
                 sizeof total, NULL);
    return total;
}

cl_kernel coarsening_kernel(const struct coarsening *coarsening, const char *name)
{
    struct matrix_job *job = coarsening->job;
    struct embedded_program program = {"<kiln>/coarsening.cl",
                                       (const char *const[]){multigrid_rows_text,
                                                             multigrid_aggregate_text,
                                                             multigrid_interpolation_text, NULL},
                                       .options = "", .types = {{"REAL", job->type}}};
    return embedded_kernel(job->k, job, program, name);
}

void coarsening_launch(const struct coarsening *coarsening, cl_kernel kernel,
                       const kiln_argument *arguments, size_t count)
{
    const kiln_matrix_info *a = &coarsening->a;
    kiln_argument all[MOST_ARGUMENTS] = {count_argument(a->row_count),
                                         buffer_or_null(a->row_starts),
                                         buffer_or_null(a->columns),
                                         buffer_or_null(a->values),
                                         real_argument(a->type, coarsening->sign),
                                         buffer_or_null(coarsening->components),
                                         buffer_or_null(coarsening->diagonal),
                                         buffer_or_null(coarsening->strongest)};
    memcpy(all + ROW_ARGUMENTS, arguments, count * sizeof *arguments);
    kiln_range range = job_range(coarsening->job, a->row_count);
    kiln_launch(coarsening->job->k, kernel, &range, all, ROW_ARGUMENTS + count);
}
