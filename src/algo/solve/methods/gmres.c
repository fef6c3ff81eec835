/* Restarted GMRES, for any matrix. A run is one cycle, and x is formed at its end. The residual
 * never grows, but an iteration costs more as the basis does. kernels/gmres.cl has the steps. */
#include "algo/solve/launch.h"
#include "algo/solve/method.h"
#include "algo/solve/preconditioner.h"

#include <sys/param.h>

_Static_assert(sizeof(struct least_squares) % sizeof(cl_double2) == 0, "pairs follow it");

extern const char solve_gmres_text[];

static cl_kernel build(kiln_solver *solver, const char *name)
{
    return launch_build(solver, "<kiln>/gmres.cl", solve_gmres_text, name);
}

static void prepare(kiln_solver *solver)
{
    if (solver->gmres.least_squares)
        return;
    solver->gmres.update_basis = build(solver, "update_basis");
    solver->gmres.project = build(solver, "project");
    solver->gmres.add_projections = build(solver, "add_projections");
    solver->gmres.rotate = build(solver, "rotate_and_test");
    solver->gmres.substitute = build(solver, "substitute");
    size_t projections = kiln_round_up(GMRES_LENGTH, GMRES_BLOCK) * solver->vector_partition.groups;
    size_t bytes = sizeof(struct least_squares) + solver_bytes(solver, projections);
    solver->gmres.least_squares =
        kiln_object_keep(solver->k, solver, kiln_zeros(solver->k, KILN_UNTYPED, bytes));
}

static void update_basis(kiln_solver *solver, enum basis_step step, cl_uint count, cl_uint is_first)
{
    kiln_run(solver->k, solver->gmres.update_basis,
             launch_groups(solver, solver->vector_partition.groups), solver->vectors,
             solver->control, solver->gmres.least_squares, launch_shape(solver), (cl_uint)step,
             count, (cl_uint)solver->is_weighted, (cl_uint)solver->preconditioner->is_fused,
             is_first);
}

static void orthogonalise(kiln_solver *solver, cl_uint count, cl_uint is_first)
{
    size_t parts = solver->vector_partition.groups;
    kiln_run(solver->k, solver->gmres.project,
             launch_groups(solver, parts * howmany(count, GMRES_BLOCK)), solver->vectors,
             solver->control, solver->gmres.least_squares, launch_shape(solver), count,
             (cl_uint)solver->is_weighted, is_first);
    kiln_run(solver->k, solver->gmres.add_projections, launch_groups(solver, howmany(count, 2)),
             solver->control, solver->gmres.least_squares, (cl_uint)parts, count, is_first);
    update_basis(solver, BASIS_SUBTRACT, count, is_first);
}

static void rotate_and_test(kiln_solver *solver, cl_uint count)
{
    kiln_run(solver->k, solver->gmres.rotate, launch_groups(solver, 1), solver->control,
             solver->gmres.least_squares, (cl_uint)solver->vector_partition.groups, count,
             (cl_uint)solver->is_weighted);
}

static void queue_iteration(kiln_solver *solver, unsigned index)
{
    if (index == 0) {
        prepare(solver);
        update_basis(solver, BASIS_START, 0, true);
        rotate_and_test(solver, 0);
    }
    update_basis(solver, BASIS_EXTEND, index, false);
    preconditioner_apply(solver, VECTOR_Q, VECTOR_P);
    launch_multiply(solver, MODE_PRODUCT, STEP_CG_PRODUCT, UNWEIGHTED);
    orthogonalise(solver, index + 1, true);
    orthogonalise(solver, index + 1, false);
    rotate_and_test(solver, index + 1);
}

static void finish_run(struct solve_state *state, const struct progress *progress)
{
    kiln_solver *solver = state->solver;
    cl_uint count = progress->iteration - progress->first;
    if (count == 0)
        return;
    kiln_run(solver->k, solver->gmres.substitute, kiln_1d(1), solver->control,
             solver->gmres.least_squares, count);
    update_basis(solver, BASIS_COMBINE, count, false);
    preconditioner_apply(solver, VECTOR_Q, VECTOR_P);
    update_basis(solver, BASIS_ADD_TO_X, 0, false);
}

/* A basis that cannot grow is worth replacing as long as it brought something. */
static bool recover(struct solve_state *state, double gain)
{
    (void)state;
    return gain > 2;
}

static const char *advice(const struct solve_state *state)
{
    (void)state;
    return "the matrix may be singular, or need the direct method or a stronger preconditioner";
}

const struct solver_method gmres_method = {
    .name = "gmres",
    .vector_count = VECTOR_BASIS + GMRES_LENGTH,
    .products = 1,
    .vector_passes = 80,
    .longest_run = GMRES_LENGTH,
    /* What it minimises depends on the units of the rows. */
    .unweighted_span = 10,
    .queue_iteration = queue_iteration,
    .finish_run = finish_run,
    .recover = recover,
    .advice = advice,
};
