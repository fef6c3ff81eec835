/* The table of preconditioners, and keeping one set up. */
#include "algo/solve/preconditioner.h"

static const struct solver_preconditioner *const preconditioners[] = {
    [KILN_PRECONDITIONER_NONE] = &no_preconditioner,
    [KILN_PRECONDITIONER_DIAGONAL] = &diagonal_preconditioner,
    [KILN_PRECONDITIONER_AMG] = &amg_preconditioner,
};

const struct solver_preconditioner *preconditioner_find(kiln_preconditioner preconditioner)
{
    return (unsigned)preconditioner < COUNT_OF(preconditioners) ? preconditioners[preconditioner]
                                                                : NULL;
}

void preconditioner_drop(kiln_solver *solver)
{
    if (solver->preconditioner && solver->preconditioner->release)
        solver->preconditioner->release(solver);
    solver->preconditioner = NULL;
    solver->preconditioner_state = NULL;
}

void preconditioner_use(kiln_solver *solver, kiln_preconditioner preconditioner)
{
    const struct solver_preconditioner *wanted = preconditioner_find(preconditioner);
    if (solver->preconditioner == wanted)
        return;
    preconditioner_drop(solver);
    solver->preconditioner = wanted;
    if (wanted->setup)
        wanted->setup(solver);
    if (kiln_status(solver->k))
        preconditioner_drop(solver);
}

void preconditioner_apply(kiln_solver *solver, unsigned from, unsigned to)
{
    if (!solver->preconditioner->is_fused)
        solver->preconditioner->apply(solver, from, to);
}
