/* Gathering a level's rows into aggregates. kernels/aggregate.cl has the method. */
#ifndef ALGO_MULTIGRID_AGGREGATE_H
#define ALGO_MULTIGRID_AGGREGATE_H

#include "algo/multigrid/coarsening.h"

/* Sets the aggregates and their count. Returns their components, which the caller holds, or NULL if
 * the rows have none. */
cl_mem aggregate_rows(struct coarsening *coarsening);

#endif
