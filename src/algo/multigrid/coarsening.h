/* The making of one coarser level: what its steps share. */
#ifndef ALGO_MULTIGRID_COARSENING_H
#define ALGO_MULTIGRID_COARSENING_H

#include "algo/matrix/job.h"

struct coarsening {
    struct matrix_job *job;
    kiln_matrix_info a;
    int sign; /* of the diagonal */
    bool is_symmetric;

    /* Each has an element for each row, and goes with the job. kernels/rows.cl explains them. */
    cl_mem components, sizes, diagonal, strongest;

    cl_mem aggregates; /* each row's unknown on the next level, if it has one */
    size_t aggregate_count;
};

/* A buffer that goes with the job, or with coarsening_drop(). It is not from the pool, where it
 * would add to the peak of a later step. */
cl_mem coarsening_buffer(const struct coarsening *coarsening, kiln_type type, size_t count);

static inline void coarsening_drop(const struct coarsening *coarsening, cl_mem buffer)
{
    kiln_object_drop(coarsening->job->k, coarsening->job, buffer);
}

/* Turns a length for each row into starts, as job_add_up_lengths() does, and waits for the total.
 */
size_t coarsening_add_up(const struct coarsening *coarsening, cl_mem lengths);

/* A kernel with a work-item for each row. It gets ROW_PARAMETERS, and then the arguments here. */
cl_kernel coarsening_kernel(const struct coarsening *coarsening, const char *name);
void coarsening_launch(const struct coarsening *coarsening, cl_kernel kernel,
                       const kiln_argument *arguments, size_t count);

#define COARSENING_RUN(coarsening, kernel, ...)                                                    \
    coarsening_launch(coarsening, kernel, (const kiln_argument[]){__VA_ARGS__},                    \
                      sizeof((const kiln_argument[]){__VA_ARGS__}) / sizeof(kiln_argument))

#endif
