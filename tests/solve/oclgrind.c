/* The solver's kernels under Oclgrind. */
#include "runtime/oclgrind.h"
#include "solve/layouts.h"
#include "solve/meshes.h"

static void check_methods(struct layout layout)
{
    uint64_t seed = layout.n;
    for (kiln_method method = KILN_METHOD_JACOBI; method <= KILN_METHOD_BICGSTAB; method++)
        layout_check(layout, method, 2, &seed);
}

/* A penalty on the first row makes every method use the weights. */
static void check_weighted_methods(cl_device_type tuned_for)
{
    struct system system = system_grid(KILN_FLOAT, 5, 4);
    system.values[0] = 1e20f;
    for (kiln_method method = KILN_METHOD_JACOBI; method <= KILN_METHOD_GMRES; method++) {
        kiln_solver *solver =
            system_solver(&system, (kiln_solver_options){.method = method, .tuned_for = tuned_for});
        assert_outcome(system_solve(&system, solver, (kiln_solve_options){.max_iterations = 2}),
                       "iteration-limit", "after 2 iterations");
    }
}

/* Six iterations give GMRES more than one block of basis vectors. */
static void check_without_preconditioner(cl_device_type tuned_for)
{
    struct system system = system_grid(KILN_FLOAT, 9, 4);
    for (kiln_method method = KILN_METHOD_CG; method <= KILN_METHOD_GMRES; method++) {
        kiln_solver *solver =
            system_solver(&system, (kiln_solver_options){.method = method,
                                                         .preconditioner = KILN_PRECONDITIONER_NONE,
                                                         .tuned_for = tuned_for});
        size_t limit = method == KILN_METHOD_GMRES ? 6 : 2;
        assert_outcome(system_solve(&system, solver, (kiln_solve_options){.max_iterations = limit}),
                       "iteration-limit", "reached the limit");
    }
}

/* The springs have components, and their cycle is narrower than their matrix. */
static void check_multigrid(cl_device_type tuned_for)
{
    struct system system = mesh_springs(5);
    kiln_solver *solver =
        system_solver(&system, (kiln_solver_options){.preconditioner = KILN_PRECONDITIONER_AMG,
                                                     .tuned_for = tuned_for});
    assert_outcome(system_solve(&system, solver, (kiln_solve_options){.max_iterations = 1}),
                   "iteration-limit", "after 1 iteration");
}

static void run_every_kernel(cl_device_type tuned_for)
{
    size_t long_row =
        tuned_for == CL_DEVICE_TYPE_GPU ? 17 * kiln_device_describe(k)->max_work_group_size : 16500;
    const struct layout layouts[] = {
        {KILN_FLOAT, tuned_for, .n = 37, .augmented = true},
        {KILN_DOUBLE, tuned_for, .n = 67, .gap = 2, .home = IN_BUFFERS},
        {KILN_FLOAT, tuned_for, .n = 261, .longest = 100, .home = IN_BUFFERS},
        {KILN_DOUBLE, tuned_for, .n = 19, .longest = long_row, .home = IN_BUFFERS}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        check_methods(layouts[i]);
    check_weighted_methods(tuned_for);
    check_without_preconditioner(tuned_for);
    check_multigrid(tuned_for);
}

int main(int count, char **arguments)
{
    return oclgrind_main(count, arguments, run_every_kernel);
}
