/* The interpolation from a level's aggregates, and the coarser matrix that follows from it.
 *
 * On a mesh, AP has about as many entries as A, and RAP far fewer. On a graph without locality,
 * smoothing P would fill both, so there it stays plain. Then neither can have more entries than A.
 */
#include "algo/multigrid/interpolation.h"

#define MOST_GROWTH 2 /* of AP over A */

static kiln_matrix_info interpolate(const struct coarsening *coarsening, bool is_smoothed)
{
    struct matrix_job *job = coarsening->job;
    kiln_matrix_info p = {.type = job->type,
                          .layout = KILN_LAYOUT_CSR,
                          .row_count = coarsening->a.row_count,
                          .column_count = coarsening->aggregate_count};
    cl_kernel kernel = coarsening_kernel(coarsening, "interpolate");
    p.row_starts = job_result(job, KILN_UINT, p.row_count + 1);
    COARSENING_RUN(coarsening, kernel, KILN_ARGUMENT(coarsening->aggregates),
                   count_argument(is_smoothed), KILN_ARGUMENT(p.row_starts), kiln_null(),
                   kiln_null());
    p.entry_count = coarsening_add_up(coarsening, p.row_starts);
    p.columns = job_result(job, KILN_UINT, p.entry_count);
    p.values = job_result(job, p.type, p.entry_count);
    COARSENING_RUN(coarsening, kernel, KILN_ARGUMENT(coarsening->aggregates),
                   count_argument(is_smoothed), KILN_ARGUMENT(p.row_starts),
                   KILN_ARGUMENT(p.columns), KILN_ARGUMENT(p.values));
    return p;
}

/* Where the matrix is not symmetric, as with convection, a smoothed R can make the cycle diverge.
 * It stays plain there. */
static void make_transfers(const struct coarsening *coarsening, bool is_smoothed,
                           struct level_arrays *level)
{
    struct matrix_job *job = coarsening->job;
    level->p = interpolate(coarsening, is_smoothed && coarsening->is_symmetric);
    level->r = arrays_transpose(job->work, &level->p, NULL);
    /* The sort's scratch memory would otherwise stay through the products, which are the peak. */
    kiln_scratch_trim(job->k);
    if (is_smoothed && !coarsening->is_symmetric) {
        arrays_release(job->k, &level->p);
        level->p = interpolate(coarsening, true);
    }
}

static cl_mem restrict_sizes(const struct coarsening *coarsening, const kiln_matrix_info *r)
{
    const struct coarsening restriction = {coarsening->job, .a = *r};
    cl_mem sizes = job_result(coarsening->job, r->type, r->row_count);
    COARSENING_RUN(&restriction, coarsening_kernel(coarsening, "restrict_sizes"),
                   KILN_ARGUMENT(coarsening->sizes), KILN_ARGUMENT(sizes));
    return sizes;
}

/* If `is_limited` and it would be too full, it has no buffers. */
static kiln_matrix_info triple_product(struct matrix_work work, const struct level_arrays *level,
                                       bool is_limited)
{
    size_t entries = is_limited ? level->a.entry_count : 0;
    work.wanted_entries = MOST_GROWTH * entries;
    kiln_matrix_info ap = arrays_product(work, &level->a, &level->p), coarse = {0};
    work.wanted_entries = entries;
    if (ap.values)
        coarse = arrays_product(work, &level->r, &ap);
    arrays_release(work.k, &ap);
    return coarse;
}

kiln_matrix_info interpolation_coarsen(struct coarsening *coarsening, struct level_arrays *level,
                                       cl_mem *coarse_sizes)
{
    struct matrix_work work = coarsening->job->work;
    make_transfers(coarsening, true, level);
    *coarse_sizes = restrict_sizes(coarsening, &level->r);
    coarsening_drop(coarsening, coarsening->diagonal);
    coarsening_drop(coarsening, coarsening->strongest);
    coarsening->diagonal = coarsening->strongest = NULL;

    kiln_matrix_info coarse = triple_product(work, level, true);
    if (coarse.values)
        return coarse;
    arrays_release(work.k, &level->p);
    arrays_release(work.k, &level->r);
    make_transfers(coarsening, false, level);
    return triple_product(work, level, false);
}
