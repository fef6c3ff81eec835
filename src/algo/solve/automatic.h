/* Choosing what the caller left to Kiln. */
#ifndef ALGO_SOLVE_AUTOMATIC_H
#define ALGO_SOLVE_AUTOMATIC_H

#include "algo/solve/method.h"

/* The iteration that suits the solver's findings, within what the caller asked for. */
struct method_choice automatic_first_choice(const kiln_solver *solver);

/* Changes to another iteration after a breakdown, or returns false. */
bool automatic_recover(struct solve_state *state);

#endif
