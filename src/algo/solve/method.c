/* The table of methods. */
#include "algo/solve/method.h"

#include "algo/solve/preconditioner.h"
#include "algo/solve/vectors.h"

static const struct solver_method *const methods[] = {
    [KILN_METHOD_JACOBI] = &jacobi_method,     [KILN_METHOD_CG] = &cg_method,
    [KILN_METHOD_BICGSTAB] = &bicgstab_method, [KILN_METHOD_GMRES] = &gmres_method,
    [KILN_METHOD_DIRECT] = &direct_method,
};

const struct solver_method *method_find(kiln_method method)
{
    return (unsigned)method < COUNT_OF(methods) ? methods[method] : NULL;
}

void method_use(kiln_solver *solver, struct method_choice choice)
{
    struct error error = {0};
    solver->solution.method = choice.method;
    solver->solution.preconditioner = choice.preconditioner;
    solver->solution.method_reason = choice.reason;
    vectors_reserve(solver, method_find(choice.method)->vector_count, &error);
    if (!report_error(solver->k, "kiln_solve", &error))
        preconditioner_use(solver, choice.preconditioner);
}
