/* The direct method, which hands the system to algo/direct on the host. Its answer is first only
 * tried, so that the automatic choice can still prefer an iteration's. */
#ifndef ALGO_SOLVE_METHODS_DIRECT_H
#define ALGO_SOLVE_METHODS_DIRECT_H

#include "algo/solve/state.h"

/* Fetches the matrix and plans solver->direct, unless that has been done. */
void direct_method_plan(kiln_solver *solver);

/* Forgets the plan and the factors. */
void direct_method_drop(kiln_solver *solver);

/* Plans and factorises as far as needed, and fills in state->direct. Its outcome is singular if
 * that is all that is known, and a breakdown if there can be no factors. */
void direct_method_try(struct solve_state *state);

/* Makes the answer that was tried the solution, and writes x if there is one. */
void direct_method_accept(struct solve_state *state, const char *reason);

#endif
