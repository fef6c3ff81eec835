/* Solving with a direct solver's factors, and judging the result. */
#ifndef ALGO_DIRECT_REFINE_H
#define ALGO_DIRECT_REFINE_H

#include "algo/direct/state.h"

/* The vectors that these functions work in, so that none of them can fail. */
struct refinement *refinement_create(size_t n);
void refinement_free(struct refinement *refinement);

/* Solves, and improves x until it stops changing. The solver must be factorised. Returns
 * whether any element is too small for a double. */
bool refine_solve(struct direct_solver *direct, const double *b, double *x);

/* Both are relative to b. The scaled one has each row divided by the size of its terms. */
struct direct_residuals {
    double plain, scaled;
};

/* Of any x. The solver need only be planned. */
struct direct_residuals refine_residuals(struct direct_solver *direct, const double *b,
                                         const double *x);

/* Estimates of the largest error in x, over x's largest element. */
struct direct_errors {
    /* It counts the residual, and a rounding of each number in A and b to the caller's type. */
    double bound;

    /* The matrix is so close to singular that rounding it to f64 could make it so. */
    bool is_singular;
};

/* `rounding` is the relative error of the caller's type. The solver must be factorised. */
struct direct_errors refine_errors(struct direct_solver *direct, const double *b, const double *x,
                                   double rounding);

/* Whether the factors find the x of a made-up system, roughly. Those of a singular matrix find
 * another of its solutions, but those of one that is only near it often do. */
bool refine_recovers(struct direct_solver *direct);

/* The backward error with which new factors solve a made-up system, without refinement. */
double refine_trial(struct direct_solver *direct);

#endif
