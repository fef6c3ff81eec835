/* Jacobi's method. An iteration is one launch of kernels/multiply.cl, which also tests the iterate
 * before for convergence. */
#include "algo/solve/launch.h"
#include "algo/solve/method.h"

static void queue_iteration(kiln_solver *solver, unsigned index)
{
    launch_multiply(solver, MODE_JACOBI, index, WEIGHTED);
}

/* The iterates rotate through VECTOR_X and the next two. When x has stopped changing, the result
 * is the iterate after the one that was tested. */
static void finish_run(struct solve_state *state, const struct progress *progress)
{
    kiln_solver *solver = state->solver;
    state->solution->iterations += progress->by_change && progress->status == STATUS_REACHED;
    unsigned slot = (unsigned)(state->solution->iterations - progress->first) % 3;
    if (slot)
        kiln_copy(solver->k, solver->vectors, solver_offset(solver, VECTOR_X), solver->vectors,
                  solver_offset(solver, VECTOR_X + slot), solver_bytes(solver, solver->n),
                  KILN_ASYNC());
}

static const char *advice(const struct solve_state *state)
{
    if (state->solver->damping > 1)
        return "a damping above 1 overshoots, so lower it";
    return state->solver->findings.dominance >= 1
               ? "the diagonal does not dominate every row, so try CG or BiCGSTAB, or damping"
               : "try CG or BiCGSTAB";
}

const struct solver_method jacobi_method = {
    .name = "jacobi",
    .vector_count = VECTOR_X + 3,
    .products = 1,
    .vector_passes = 4,
    .is_stationary = true,
    .unweighted_span = 20,
    .test_lag = 2,
    .queue_iteration = queue_iteration,
    .finish_run = finish_run,
    .advice = advice,
};
