/* A solve's outcome in words. */
#ifndef ALGO_SOLVE_OUTCOME_H
#define ALGO_SOLVE_OUTCOME_H

#include "algo/solve/state.h"

/* Fills in the solution's message, and the names of its outcome and method. */
void outcome_describe(const struct solve_state *state);

#endif
