/* The table of methods, and the automatic choice among them. */
#include "algo/solve/method.h"

/* With this much dominance Jacobi gains a digit every two of its cheap iterations, or more. */
#define STRONG_DOMINANCE 0.3f

static const struct solver_method *const methods[] = {
    [KILN_METHOD_JACOBI] = &jacobi_method,
    [KILN_METHOD_CG] = &cg_method,
    [KILN_METHOD_BICGSTAB] = &bicgstab_method,
};

const struct solver_method *method_find(kiln_method method)
{
    return (unsigned)method < COUNT_OF(methods) ? methods[method] : NULL;
}

void method_choose(kiln_solver *solver)
{
    const struct findings *findings = &solver->findings;
    solver->method = KILN_METHOD_BICGSTAB;
    solver->may_change_method = false;
    if (findings->dominance <= STRONG_DOMINANCE) {
        solver->method = KILN_METHOD_JACOBI;
        solver->method_reason = "the diagonal dominates every row strongly";
    } else if (!solver_is_symmetric(solver)) {
        solver->method_reason = "the matrix is not symmetric";
    } else if (findings->has_positive && findings->has_negative) {
        solver->method_reason = "the matrix is symmetric, but its diagonal has both signs";
    } else {
        solver->method = KILN_METHOD_CG;
        solver->method_reason = "the matrix is symmetric, and its diagonal has one sign";
        solver->may_change_method = true;
    }
}
