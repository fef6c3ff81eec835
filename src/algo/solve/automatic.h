/* Choosing what the caller left to Kiln. solve.c asks these questions in the order given. The
 * answers depend on the system and the kind of device, and never on a clock. */
#ifndef ALGO_SOLVE_AUTOMATIC_H
#define ALGO_SOLVE_AUTOMATIC_H

#include "algo/solve/method.h"

/* The caller's method, or the iteration that suits the solver's findings. */
struct method_choice automatic_first_choice(const struct solve_state *state);

/* This and automatic_direct_after() may try the direct method. They return the reason for taking
 * its answer, or NULL. */
const char *automatic_direct_before(struct solve_state *state);

/* Whether the iteration should stop here: the direct method has been tried, and has the answer, or
 * another preconditioner is to take over. */
bool automatic_overtakes(struct solve_state *state, size_t iteration, double residual);

/* After a breakdown, changes to an iteration that can go on from there, or returns false. */
bool automatic_recover(struct solve_state *state);

const char *automatic_direct_after(struct solve_state *state);

/* Whether another iteration should start again from the guess. */
bool automatic_next_choice(struct solve_state *state, struct method_choice *choice);

/* The residual that an iteration aims at: the tolerance, or less if that could hide a large error.
 */
double automatic_aim(const struct solve_state *state);

#endif
