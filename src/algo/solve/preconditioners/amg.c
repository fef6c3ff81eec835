/* Algebraic multigrid: one V-cycle of algo/multigrid. */
#include "algo/multigrid/multigrid.h"
#include "algo/solve/preconditioner.h"

#define MOST_SKEW 1e-4

/* CG needs a symmetric cycle. One that is made for convection is much weaker, so a matrix that is
 * symmetric up to rounding does not get that either. */
static bool wants_symmetric_cycle(const kiln_solver *solver)
{
    return solver_is_symmetric(solver) || solver->wanted_method == KILN_METHOD_CG ||
           (solver->matrix->info.layout == KILN_LAYOUT_CSR &&
            solver->findings.skew < MOST_SKEW * (double)solver->n / SKEW_STRIDE);
}

static void setup(kiln_solver *solver)
{
    const struct findings *findings = &solver->findings;
    if (findings->has_positive && findings->has_negative) {
        kiln_fail(solver->k, "kiln_solve", CL_INVALID_VALUE,
                  "the preconditioner amg needs a diagonal of one sign, and this one has both; "
                  "leave the choice to Kiln, or negate the rows of one sign");
        return;
    }
    const struct multigrid_problem problem = {solver->matrix, findings->has_negative,
                                              wants_symmetric_cycle(solver)};
    solver->preconditioner_state =
        kiln_object_keep(solver->k, solver, multigrid_create("kiln_solve", problem));
}

static void apply(kiln_solver *solver, unsigned from, unsigned to)
{
    if (solver->preconditioner_state)
        multigrid_apply(solver->preconditioner_state,
                        (struct vector_place){solver->vectors, from * solver->stride},
                        (struct vector_place){solver->vectors, to * solver->stride});
}

static void release(kiln_solver *solver)
{
    kiln_object_drop(solver->k, solver, solver->preconditioner_state);
}

const struct solver_preconditioner amg_preconditioner = {
    .name = "amg",
    .needs_diagonal = true,
    .longest_batch = 4,
    .setup = setup,
    .apply = apply,
    .release = release,
};
