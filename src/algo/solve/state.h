/* The state of the solve for one right-hand side, which iterate.c, the methods and the scaling
 * share. */
#ifndef ALGO_SOLVE_STATE_H
#define ALGO_SOLVE_STATE_H

#include "algo/solve/solver.h"

/* A norm of the residual, with the rows as they are or with weights. */
struct residual_norm {
    double residual; /* relative to b_norm */
    double b_norm;
    double floor; /* the residual that rounding x alone would leave */
    double depth; /* the factor by which the weights reach below the usual sizes of rows */
};

/* A residual that stops above this says more about the matrix than about the tolerance. */
#define USELESS_RESIDUAL 0.01

#define DEFAULT_ITERATIONS 10000

/* What the direct method made of this right-hand side. */
struct direct_answer {
    bool is_tried;
    double *x; /* rounded to the solver's type; NULL if there is none */
    kiln_solve_outcome outcome;
    double residual, scaled_residual, error_bound;
};

/* b and x are multiplied by `scale`, a power of two that keeps their squares from overflowing or
 * underflowing. */
struct solve_state {
    kiln_solver *solver;
    kiln_solve_options options;
    size_t vector; /* which of the options' right-hand sides */
    struct direct_answer direct;
    double scale, norm_scale;
    bool is_scaled_high; /* `scale` was raised so that small rows do not underflow */
    struct residual_norm plain, scaled;
    size_t reported; /* iterations that the callback has had */
    bool is_cancelled;
    double halved_residual;      /* the last that was under half of the one kept before it */
    size_t halved_iteration;     /* of that */
    bool is_overtaken;           /* the iteration stops; see automatic_overtakes() */
    bool changes_preconditioner; /* that is why */
    bool rejects_multigrid;      /* Kiln chose it, and it failed */
    bool perturbs_shadow;        /* BiCGSTAB's way out of a breakdown */
    const char *not_finite;      /* what has NaN or infinity; NULL for the guess's residual */
    kiln_solution *solution;     /* the solver's; kept current */
};

static inline bool solve_has_converged(const struct solve_state *state)
{
    return state->solution->residual <= state->options.tolerance &&
           state->solution->scaled_residual <= state->options.tolerance;
}

#endif
