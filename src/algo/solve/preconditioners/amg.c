/* Algebraic multigrid: one V-cycle of algo/multigrid. */
#include "algo/multigrid/multigrid.h"
#include "algo/solve/preconditioner.h"

static void setup(kiln_solver *solver)
{
    const struct findings *findings = &solver->findings;
    if (findings->has_positive && findings->has_negative) {
        kiln_fail(solver->k, "kiln_solve", CL_INVALID_VALUE,
                  "the preconditioner amg needs a diagonal of one sign, and this one has both");
        return;
    }
    const struct multigrid_problem problem = {solver->matrix, findings->has_negative,
                                              solver_is_symmetric(solver)};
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
