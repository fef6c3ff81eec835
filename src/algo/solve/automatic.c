/* Choosing what the caller left to Kiln. */
#include "algo/solve/automatic.h"

/* With this much dominance Jacobi gains a digit every two of its cheap iterations, or more. */
#define STRONG_DOMINANCE 0.3f

static kiln_preconditioner choose_preconditioner(const kiln_solver *solver, kiln_method method)
{
    if (solver->wanted_preconditioner != KILN_PRECONDITIONER_AUTO)
        return solver->wanted_preconditioner;
    bool takes_any_matrix = method == KILN_METHOD_BICGSTAB || method == KILN_METHOD_GMRES;
    if (takes_any_matrix && solver->findings.zero_diagonal_row != NO_ROW)
        return KILN_PRECONDITIONER_NONE;
    return KILN_PRECONDITIONER_DIAGONAL;
}

static struct method_choice choice_of(const kiln_solver *solver, kiln_method method,
                                      const char *reason)
{
    return (struct method_choice){method, choose_preconditioner(solver, method), reason};
}

struct method_choice automatic_first_choice(const kiln_solver *solver)
{
    const struct findings *findings = &solver->findings;
    if (solver->wanted_method != KILN_METHOD_AUTO)
        return choice_of(solver, solver->wanted_method, "");
    if (solver->damping > 0 || solver->stops_on_change)
        return choice_of(solver, KILN_METHOD_JACOBI, "an option that only it has was given");
    if (findings->zero_diagonal_row != NO_ROW)
        return choice_of(solver, KILN_METHOD_GMRES, "the diagonal has a zero");
    if (findings->dominance <= STRONG_DOMINANCE && !solver->wanted_preconditioner)
        return choice_of(solver, KILN_METHOD_JACOBI, "the diagonal dominates every row strongly");
    if (!solver_is_symmetric(solver))
        return choice_of(solver, KILN_METHOD_BICGSTAB, "the matrix is not symmetric");
    if (findings->has_positive && findings->has_negative)
        return choice_of(solver, KILN_METHOD_BICGSTAB,
                         "the matrix is symmetric, but its diagonal has both signs");
    return choice_of(solver, KILN_METHOD_CG,
                     "the matrix is symmetric, and its diagonal has one sign");
}

bool automatic_recover(struct solve_state *state)
{
    kiln_solver *solver = state->solver;
    if (solver->wanted_method != KILN_METHOD_AUTO || state->solution->method != KILN_METHOD_CG)
        return false;
    method_use(solver, choice_of(solver, KILN_METHOD_BICGSTAB,
                                 "the matrix is symmetric, but CG found that it is not definite"));
    return !kiln_status(solver->k);
}
