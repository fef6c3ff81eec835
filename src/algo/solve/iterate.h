/* The loop that drives any iterative method to an outcome. */
#ifndef ALGO_SOLVE_ITERATE_H
#define ALGO_SOLVE_ITERATE_H

#include "algo/solve/state.h"

/* Starts from the scaled b and x, sets the outcome, and leaves the result in VECTOR_X, unless
 * the direct method overtakes it. */
void iterate(struct solve_state *state);

/* Recomputes both residuals from A, b and x. */
void iterate_assess(struct solve_state *state);

#endif
