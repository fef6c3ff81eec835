/* The solutions that a solver keeps for its caller, one for each right-hand side. */
#ifndef ALGO_SOLVE_SOLUTIONS_H
#define ALGO_SOLVE_SOLUTIONS_H

#include "algo/solve/state.h"

/* Replaces the last solve's with room for so many. */
cl_int solutions_start(struct kept_solutions *kept, size_t count, struct error *error);

/* Keeps the state's solution, and puts it into words. */
void solutions_add(struct kept_solutions *kept, const struct solve_state *state);

/* The first of those that went worst. */
const kiln_solution *solutions_worst(const struct kept_solutions *kept);

void solutions_free(struct kept_solutions *kept);

#endif
