/* What the direct solve asks of a library that factorises. lapack.c and superlu.c each provide it,
 * or absent.c in a build without them. */
#ifndef ALGO_DIRECT_FACTORS_H
#define ALGO_DIRECT_FACTORS_H

#include "algo/direct/fill.h"
#include "algo/direct/state.h"

/* LAPACK's dlacn2, which estimates a matrix's 1-norm from products that it asks its caller for. */
typedef void norm_estimator(int *n, double *work, double *x, int *signs, double *estimate,
                            int *request, int *saved);

/* The start of each library's own struct. */
struct factors {
    const struct factoriser *factoriser;
    const struct host_matrix *matrix;
    enum pivoting pivoting;

    /* Where a good order is slow to find, a plan may only guess what that will cost. It then leaves
     * this set, and must be made again without it before the factorisation. */
    bool is_rough;

    struct direct_cost cost;
    norm_estimator *estimate_norm;
};

struct factoriser {
    size_t size; /* of its own struct, which starts as zeros */

    /* Loads the library, orders the matrix and sets the cost. DIRECT_UNAVAILABLE comes with a
     * reason. */
    enum direct_status (*plan)(struct factors *factors, struct buffer *reason);

    /* The memory of the cost is known to be there. */
    enum direct_status (*factorise)(struct factors *factors);

    /* Multiplies x by the matrix's inverse, or by the transpose of that. */
    void (*solve)(struct factors *factors, double *x, bool transposed);

    /* At any stage. */
    void (*release)(struct factors *factors);
};

extern const struct factoriser dense_factoriser, sparse_factoriser;

#endif
