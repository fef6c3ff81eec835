/* Coarsening a matrix level by level, until the smoother alone can solve the last.
 *
 * The levels are computed in the matrix's own type. Their rows add up to nearly zero, and the
 * rounding of a narrower type would swamp what is left. */
#include "algo/multigrid/hierarchy.h"

#include "algo/multigrid/aggregate.h"
#include "algo/multigrid/interpolation.h"

#include <limits.h>
#include <sys/param.h>

/* What one level passes on to the next. See kernels/rows.cl. */
struct row_labels {
    cl_mem components, sizes;
};

/* Returns the rows' components if most rows look like one of two or three. */
static cl_mem recognise_components(const struct coarsening *coarsening)
{
    struct matrix_job *job = coarsening->job;
    size_t rows = coarsening->a.row_count;
    cl_mem marks = job_result(job, KILN_UCHAR, rows);
    COARSENING_RUN(coarsening, coarsening_kernel(coarsening, "recognise_components"),
                   KILN_ARGUMENT(marks));
    cl_uint2 fitting = {0};
    kiln_reduce(job->k, marks, &fitting,
                KILN_REDUCE_OPTIONS(.map = "(uint2)(x & 1, x >> 1)", .combine = "a + b",
                                    .identity = "(uint2)(0)"));
    for (cl_uint count = 3; count >= 2; count--)
        if (rows % count == 0 && fitting.s[count - 2] > rows / 2) {
            kiln_transform(job->k, "marks = i % count", KILN_VARIABLES(marks, count),
                           KILN_TRANSFORM_OPTIONS(.when = KILN_ASYNC()));
            return marks;
        }
    kiln_release(job->k, marks);
    return NULL;
}

static void widen_range(const struct coarsening *coarsening, struct diagonal_range *range)
{
    cl_mem sizes = coarsening->sizes;
    cl_int4 most = {{INT_MIN, INT_MIN, INT_MIN}};
    kiln_reduce(coarsening->job->k, coarsening->diagonal, &most,
                KILN_REDUCE_OPTIONS(.map = "x > 0 ? (int4)(-ilogb(x), ilogb(x), "
                                           "ilogb(sizes / x), 0) : (int4)(-INT_MAX)",
                                    .combine = "max(a, b)", .identity = "(int4)(-INT_MAX)",
                                    .variables = KILN_VARIABLES(sizes)));
    if (!kiln_status(coarsening->job->k))
        *range = (struct diagonal_range){MIN(range->least, -most.s[0]), MAX(range->most, most.s[1]),
                                         MAX(range->cancellation, most.s[2])};
}

static void survey(struct coarsening *coarsening, struct level_arrays *level)
{
    size_t rows = level->a.row_count;
    coarsening->diagonal = coarsening_buffer(coarsening, level->a.type, rows);
    coarsening->strongest = coarsening_buffer(coarsening, level->a.type, rows);
    COARSENING_RUN(coarsening, coarsening_kernel(coarsening, "survey_rows"),
                   buffer_or_null(coarsening->sizes));
    if (!coarsening->sizes)
        coarsening->sizes = coarsening->diagonal;
    level->inverse = job_result(coarsening->job, level->a.type, rows);
    COARSENING_RUN(coarsening, coarsening_kernel(coarsening, "invert_rows"),
                   KILN_ARGUMENT(level->inverse));
}

/* Finishes the last level so far, and adds the matrix of another if that is worth having. Takes
 * over the labels, and returns the new level's. */
static struct row_labels add_level(struct hierarchy *hierarchy, struct matrix_job *job,
                                   struct multigrid_problem problem, struct row_labels labels)
{
    kiln *k = job->k;
    struct level_arrays *level = &hierarchy->levels[hierarchy->level_count - 1];
    struct coarsening coarsening = {job, level->a, .sign = problem.is_negative ? -1 : 1,
                                    .is_symmetric = problem.is_symmetric};
    if (hierarchy->level_count == 1)
        labels.components = recognise_components(&coarsening);
    coarsening.components = kiln_object_keep(k, job, labels.components);
    coarsening.sizes = kiln_object_keep(k, job, labels.sizes);
    survey(&coarsening, level);
    widen_range(&coarsening, &hierarchy->range);

    struct row_labels next = {.components = aggregate_rows(&coarsening)};
    size_t count = coarsening.aggregate_count, rows = level->a.row_count;
    if (count && count <= rows - rows / 4 && count < rows && hierarchy->level_count < MOST_LEVELS) {
        level[1].a = interpolation_coarsen(&coarsening, level, &next.sizes);
        hierarchy->level_count++;
    }
    return next;
}

void hierarchy_build(struct hierarchy *hierarchy, struct matrix_work work,
                     struct multigrid_problem problem)
{
    const kiln_matrix_info *a = &problem.matrix->info;
    *hierarchy = (struct hierarchy){.level_count = 1,
                                    .range = {INT_MAX, INT_MIN, 0},
                                    .owns_finest = a->layout != KILN_LAYOUT_CSR};
    hierarchy->levels[0].a =
        hierarchy->owns_finest ? arrays_convert(work, a, a->type, KILN_LAYOUT_CSR) : *a;
    struct row_labels labels = {0};
    for (size_t finished = 0; finished < hierarchy->level_count; finished++) {
        struct matrix_job *job = job_begin(work, a->type);
        if (!job)
            break;
        labels = add_level(hierarchy, job, problem, labels);
        kiln_release(work.k, job);
    }
    kiln_release(work.k, labels.components);
    kiln_release(work.k, labels.sizes);
}

void hierarchy_release(struct hierarchy *hierarchy, kiln *k)
{
    for (size_t i = 0; i < hierarchy->level_count; i++) {
        struct level_arrays *level = &hierarchy->levels[i];
        if (i > 0 || hierarchy->owns_finest)
            arrays_release(k, &level->a);
        arrays_release(k, &level->p);
        arrays_release(k, &level->r);
        kiln_release(k, level->inverse);
    }
    hierarchy->level_count = 0;
}
