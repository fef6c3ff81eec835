/* Transposing the arrays of a matrix. */
#include "algo/common/groups.h"
#include "algo/matrix/job.h"

#include <sys/param.h>

#define DENSE_RUN 8 /* as in kernels/transpose.cl */

/* Each of a CPU's workers reads all columns, so more of them gain little. */
#define MOST_CPU_WORKERS 8

static void sort_by_counting(struct matrix_job *job, const kiln_matrix_info *a,
                             const kiln_matrix_info *t, cl_mem order)
{
    size_t span = howmany(t->row_count, MIN(MAX(job->device->compute_units, 1), MOST_CPU_WORKERS));
    kiln_range range = range_of_groups(howmany(t->row_count, span), 1);
    job_clear(job, t->row_starts, 0, t->row_count + 1);
    kiln_run(job->k, job_kernel(job, "count_columns"), range, span, a->entry_count,
             kiln_untyped(a->columns), t->row_starts);
    job_add_up_lengths(job, t->row_starts);
    kiln_run(job->k, job_kernel(job, "scatter_columns"), range, span, a->row_count,
             kiln_untyped(a->row_starts), kiln_untyped(a->columns), a->values, t->row_starts,
             t->columns, t->values, buffer_or_null(order));
}

/* The new columns hold the sort's keys until the rows' starts have been found among them. */
static void sort_by_digits(struct matrix_job *job, const kiln_matrix_info *a,
                           const kiln_matrix_info *t, cl_mem order)
{
    kiln *k = job->k;
    size_t count = a->entry_count;
    kiln_range range = job_range(job, count);
    kiln_run(k, job_kernel(job, "copy_indexes"), range, count, kiln_untyped(a->columns),
             t->columns);
    kiln_sort(k, t->columns, KILN_SORT_OPTIONS(.permutation = order, .when = KILN_ASYNC()));
    kiln_run(k, job_kernel(job, "find_starts"), job_range(job, t->row_count + 1), t->row_count + 1,
             t->columns, count, t->row_starts);
    kiln_run(k, job_kernel(job, "find_rows"), range, count, order, kiln_untyped(a->row_starts),
             a->row_count, t->columns);
    kiln_run(k, job_kernel(job, "gather_values"), range, count, order, a->values, t->values);
}

static void transpose_dense(struct matrix_job *job, const kiln_matrix_info *a, cl_mem values)
{
    kiln_run(job->k, job_kernel(job, "transpose_dense"),
             job_range(job, howmany(a->row_count, DENSE_RUN) * a->column_count), a->row_count,
             a->column_count, a->values, a->pitch, values);
}

static void transpose_sparse(struct matrix_job *job, const kiln_matrix_info *a, kiln_matrix_info *t,
                             cl_mem *kept_order)
{
    cl_mem order = kept_order ? job_result(job, KILN_UINT, t->entry_count) : NULL;
    t->row_starts = job_result(job, KILN_UINT, t->row_count + 1);
    t->columns = job_result(job, KILN_UINT, t->entry_count);
    if (job->work.for_gpu)
        sort_by_digits(job, a, t, order ? order : job_scratch(job, KILN_UINT, t->entry_count));
    else
        sort_by_counting(job, a, t, order);
    if (kiln_status(job->k))
        kiln_release(job->k, order);
    else if (kept_order)
        *kept_order = order;
}

kiln_matrix_info arrays_transpose(struct matrix_work work, const kiln_matrix_info *a, cl_mem *order)
{
    bool is_dense = a->layout == KILN_LAYOUT_DENSE;
    kiln_matrix_info t = {.type = a->type,
                          .layout = a->layout,
                          .row_count = a->column_count,
                          .column_count = a->row_count,
                          .entry_count = a->entry_count,
                          .pitch = is_dense ? a->row_count : 0};
    if (order)
        *order = NULL;
    struct matrix_job *job = job_begin(work, a->type);
    if (!job)
        return t;
    t.values = job_result(job, t.type, t.entry_count);
    if (is_dense)
        transpose_dense(job, a, t.values);
    else
        transpose_sparse(job, a, &t, order);
    return job_end(job, t);
}

void arrays_transpose_values(struct matrix_work work, const kiln_matrix_info *a, cl_mem order,
                             cl_mem values)
{
    struct matrix_job *job = job_begin(work, a->type);
    if (!job)
        return;
    if (a->layout == KILN_LAYOUT_DENSE)
        transpose_dense(job, a, values);
    else
        kiln_run(work.k, job_kernel(job, "gather_values"), job_range(job, a->entry_count),
                 a->entry_count, order, a->values, values);
    job_wait(job);
    kiln_release(work.k, job);
}
