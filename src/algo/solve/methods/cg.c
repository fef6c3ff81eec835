/* Conjugate gradients, preconditioned with the diagonal, for symmetric definite matrices. */
#include "algo/solve/launch.h"
#include "algo/solve/method.h"

static void queue_iteration(kiln_solver *solver, unsigned index)
{
    if (index == 0)
        launch_vector_step(solver, STEP_CG_START, UNWEIGHTED);
    launch_product_step(solver, STEP_CG_PRODUCT, UNWEIGHTED);
    launch_vector_step(solver, STEP_CG_RESIDUAL, WEIGHTED);
    launch_update(solver, STEP_CG_DIRECTION, UNWEIGHTED);
}

/* A breakdown shows that the matrix is not definite, so only another method can go on. */
static bool recover(struct solve_state *state, double gain)
{
    (void)gain;
    if (!state->solver->may_change_method)
        return false;
    state->solution->method = KILN_METHOD_BICGSTAB;
    state->solution->method_reason =
        "the matrix is symmetric, but CG found that it is not definite";
    return true;
}

static const char *advice(const struct solve_state *state)
{
    if (!solver_is_symmetric(state->solver))
        return "CG needs a symmetric matrix, and this is not one: try BiCGSTAB";
    return state->solution->outcome == KILN_SOLVE_BREAKDOWN
               ? "CG needs a definite matrix, and this is not one: try BiCGSTAB"
               : "the matrix may be singular or badly conditioned";
}

const struct solver_method cg_method = {
    .name = "cg",
    .vector_count = VECTOR_Q + 1,
    .can_resume = true,
    .may_underflow = true,
    .unweighted_span = 20,
    .queue_iteration = queue_iteration,
    .recover = recover,
    .advice = advice,
};
