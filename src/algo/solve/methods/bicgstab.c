/* BiCGSTAB, preconditioned from the right, for any matrix. */
#include "algo/solve/launch.h"
#include "algo/solve/method.h"
#include "algo/solve/preconditioner.h"

static void queue_iteration(kiln_solver *solver, unsigned index)
{
    if (index == 0)
        launch_vector_step(solver, STEP_BICGSTAB_START, WEIGHTED);
    launch_update(solver, STEP_BICGSTAB_DIRECTION, UNWEIGHTED);
    preconditioner_apply(solver, VECTOR_P, VECTOR_Y);
    launch_product_step(solver, STEP_BICGSTAB_FIRST_PRODUCT, UNWEIGHTED);
    launch_update(solver, STEP_BICGSTAB_HALF, UNWEIGHTED);
    preconditioner_apply(solver, VECTOR_R, VECTOR_Z);
    launch_product_step(solver, STEP_BICGSTAB_SECOND_PRODUCT, WEIGHTED);
    launch_vector_step(solver, STEP_BICGSTAB_RESIDUAL, WEIGHTED);
}

/* A restart takes the residual as its new shadow residual. If the residual has not changed, that
 * would break down in the same way, so the shadow is perturbed. If it was already, this gives up.
 */
static bool recover(struct solve_state *state, double gain)
{
    if (gain == 1 && state->perturbs_shadow)
        return false;
    state->perturbs_shadow |= gain == 1;
    return true;
}

static const char *advice(const struct solve_state *state)
{
    (void)state;
    return "the matrix may be singular, or need the direct method or a stronger preconditioner";
}

const struct solver_method bicgstab_method = {
    .name = "bicgstab",
    .vector_count = VECTOR_T + 1,
    .products = 2,
    .vector_passes = 26,
    /* Its steps depend on the units of the rows. In other methods only the stopping test does. */
    .unweighted_span = 10,
    .queue_iteration = queue_iteration,
    .recover = recover,
    .advice = advice,
};
