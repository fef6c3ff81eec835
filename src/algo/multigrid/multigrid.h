/* Algebraic multigrid by smoothed aggregation (Vanek, Mandel and Brezina, 1996), as a
 * preconditioner. The set-up and the cycle both run on the device, and repeat bit for bit. */
#ifndef ALGO_MULTIGRID_MULTIGRID_H
#define ALGO_MULTIGRID_MULTIGRID_H

#include "algo/matrix/matrix.h"

struct multigrid;

struct multigrid_problem {
    const kiln_matrix *matrix; /* square; its diagonal has one sign, and no zero */
    bool is_negative, is_symmetric;
};

/* Returns an object of the kiln, for kiln_release(). It suits the matrix until its values change. A
 * failure sticks on the kiln under the name `call`, and gives NULL. */
struct multigrid *multigrid_create(const char *call, struct multigrid_problem problem);

/* A vector of the matrix's type, which starts at an element of a buffer. */
struct vector_place {
    cl_mem buffer;
    size_t first;
};

/* Queues one V-cycle, which approximates the matrix's inverse times `from`. For a symmetric
 * definite matrix that is a symmetric definite operator. `to` may be `from`. */
void multigrid_apply(struct multigrid *multigrid, struct vector_place from, struct vector_place to);

#endif
