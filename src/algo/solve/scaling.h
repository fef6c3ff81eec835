/* Scaling a system and weighting its rows, so that convergence does not depend on their units.
 * scaling.c explains the weights. */
#ifndef ALGO_SOLVE_SCALING_H
#define ALGO_SOLVE_SCALING_H

#include "algo/solve/launch.h"
#include "algo/solve/state.h"

/* Runs one of the steps that measure b and x, or multiply them by `scale`. */
struct pair_total scaling_step(const struct solve_state *state, enum solver_step step,
                               double scale);

/* Scales b and x, and decides whether the first run is weighted. */
void scaling_start(struct solve_state *state, double largest_in_b);

/* Scales them up if the weights reach rows so small that the method's sums would underflow, and
 * returns whether it did. The residual and the weights are then out of date, and runs must be
 * weighted. */
bool scaling_avoid_underflow(struct solve_state *state);

/* These measure the residual that is in R: with new weights from x, with new weights for an x that
 * is still a guess, and with the weights as they are. Estimating overwrites P. */
struct residual_norm scaling_weigh(kiln_solver *solver);
struct residual_norm scaling_estimate(kiln_solver *solver);
struct residual_norm scaling_measure(kiln_solver *solver);

#endif
