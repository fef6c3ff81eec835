/* The matrices of all levels, in the type of the finest. */
#ifndef ALGO_MULTIGRID_HIERARCHY_H
#define ALGO_MULTIGRID_HIERARCHY_H

#include "algo/matrix/arrays.h"
#include "algo/multigrid/level.h"
#include "algo/multigrid/multigrid.h"

#define MOST_LEVELS 32

/* Binary exponents, over the diagonals of all levels. An entry's cancellation is how far it lies
 * below the entries that it is the sum of. The greatest is about the matrix's condition number. */
struct diagonal_range {
    int least, most, cancellation;
};

struct hierarchy {
    struct level_arrays levels[MOST_LEVELS];
    size_t level_count;
    struct diagonal_range range;
    bool owns_finest; /* else its arrays are the matrix's own */
};

/* The hierarchy holds its buffers until they are released, also after a failure. */
void hierarchy_build(struct hierarchy *hierarchy, struct matrix_work work,
                     struct multigrid_problem problem);
void hierarchy_release(struct hierarchy *hierarchy, kiln *k);

#endif
