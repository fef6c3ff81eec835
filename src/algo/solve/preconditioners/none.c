/* No preconditioner. The vector is only divided by a power of two near the size of the diagonal,
 * which changes no iterate, but keeps the methods' sums within the type's range. */
#include "algo/solve/launch.h"
#include "algo/solve/preconditioner.h"

#include <math.h>

extern const char solve_none_text[];

static void setup(kiln_solver *solver)
{
    solver->preconditioner_state =
        launch_build(solver, "<kiln>/none.cl", solve_none_text, "copy_scaled");
}

static void apply(kiln_solver *solver, unsigned from, unsigned to)
{
    int exponent = (solver->findings.least_exponent + solver->findings.most_exponent) / 2;
    kiln_run(solver->k, solver->preconditioner_state,
             launch_groups(solver, solver->vector_partition.groups), solver->vectors,
             launch_shape(solver), (cl_uint)from, (cl_uint)to,
             real_argument(solver->type, ldexp(1, -exponent)));
}

static void release(kiln_solver *solver)
{
    kiln_object_drop(solver->k, solver, solver->preconditioner_state);
}

const struct solver_preconditioner no_preconditioner = {
    .name = "none",
    .setup = setup,
    .apply = apply,
    .release = release,
};
