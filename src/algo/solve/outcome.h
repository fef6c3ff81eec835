/* A solve's outcome in words. */
#ifndef ALGO_SOLVE_OUTCOME_H
#define ALGO_SOLVE_OUTCOME_H

#include "algo/solve/state.h"

/* Fills in the solution's names, and its message and warning, which are added to `text`. */
void outcome_describe(const struct solve_state *state, struct buffer *text);

#endif
