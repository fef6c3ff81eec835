/* What the set-up makes for one level. */
#ifndef ALGO_MULTIGRID_LEVEL_H
#define ALGO_MULTIGRID_LEVEL_H

#include <kiln/matrix.h>

struct level_arrays {
    kiln_matrix_info a;
    kiln_matrix_info p, r; /* from the next level, and to it; the last level has neither */
    cl_mem inverse;        /* the smoother's factor for each row; see kernels/rows.cl */
};

#endif
