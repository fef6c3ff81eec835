/* The caller's b, guess and x, wherever they are. These move the vector that is being solved. */
#ifndef ALGO_SOLVE_GIVEN_H
#define ALGO_SOLVE_GIVEN_H

#include "algo/solve/state.h"

/* Checks the options, and fills in their defaults. */
cl_int given_read_options(const kiln_solver *solver, const kiln_solve_options *given,
                          kiln_solve_options *own, struct error *error);

/* b and the guess go to VECTOR_B and VECTOR_X, and x comes from VECTOR_X. */
void given_load(const struct solve_state *state);
void given_store(const struct solve_state *state);

/* The same for n doubles on the host. Reading returns memory for free(), or NULL on failure.
 * Writing destroys `x`. */
double *given_read_b(const struct solve_state *state);
double *given_read_guess(const struct solve_state *state);
void given_write_x(const struct solve_state *state, double *x);

#endif
