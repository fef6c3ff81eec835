/* Preconditioned conjugate gradients, for symmetric definite matrices. */
#include "algo/solve/launch.h"
#include "algo/solve/method.h"
#include "algo/solve/preconditioner.h"

/* The step that makes the next direction also adds the last one to x, and so reads it once. */
static void queue_fused_iteration(kiln_solver *solver, unsigned index)
{
    if (index == 0)
        launch_vector_step(solver, STEP_CG_START, UNWEIGHTED);
    launch_product_step(solver, STEP_CG_PRODUCT, UNWEIGHTED);
    launch_vector_step(solver, STEP_CG_RESIDUAL, WEIGHTED);
    launch_update(solver, STEP_CG_DIRECTION, UNWEIGHTED);
}

/* The preconditioner comes first, so that the last iteration does not apply it in vain. */
static void queue_iteration(kiln_solver *solver, unsigned index)
{
    if (solver->preconditioner->is_fused) {
        queue_fused_iteration(solver, index);
        return;
    }
    preconditioner_apply(solver, VECTOR_R, VECTOR_Q);
    launch_vector_step(solver, index ? STEP_CG_PRECONDITIONED : STEP_CG_START, UNWEIGHTED);
    if (index)
        launch_update(solver, STEP_CG_DIRECTION, UNWEIGHTED);
    launch_product_step(solver, STEP_CG_PRODUCT, UNWEIGHTED);
    launch_vector_step(solver, STEP_CG_RESIDUAL, WEIGHTED);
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
    .products = 1,
    .vector_passes = 12,
    .can_resume = true,
    .may_underflow = true,
    .unweighted_span = 20,
    .queue_iteration = queue_iteration,
    .advice = advice,
};
