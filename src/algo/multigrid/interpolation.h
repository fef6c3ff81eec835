/* The interpolation from a level's aggregates, and the coarser matrix that follows from it. */
#ifndef ALGO_MULTIGRID_INTERPOLATION_H
#define ALGO_MULTIGRID_INTERPOLATION_H

#include "algo/multigrid/coarsening.h"
#include "algo/multigrid/level.h"

/* Sets the level's P and R, and returns RAP and its rows' sizes. The caller holds all four. The
 * coarsening's `diagonal` and `strongest` are used up. */
kiln_matrix_info interpolation_coarsen(struct coarsening *coarsening, struct level_arrays *level,
                                       cl_mem *coarse_sizes);

#endif
