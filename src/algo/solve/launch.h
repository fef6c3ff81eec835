/* Queueing the solver's kernels, which are built when first needed. Only launch_total() and
 * launch_scaling() wait for the device. */
#ifndef ALGO_SOLVE_LAUNCH_H
#define ALGO_SOLVE_LAUNCH_H

#include "algo/solve/solver.h"

/* Whether a step's dot products use the rows' weights, once the solve has any. */
enum weighting {
    UNWEIGHTED,
    WEIGHTED
};

/* One pass over the matrix, in one of control.h's modes. */
void launch_multiply(kiln_solver *solver, unsigned mode, unsigned step, enum weighting weighting);

/* One pass over the vectors. */
void launch_update(kiln_solver *solver, enum solver_step step, enum weighting weighting);

/* A product or a pass over the vectors, and then the kernel that turns its dot products into the
 * method's scalars and tests for convergence. */
void launch_product_step(kiln_solver *solver, enum solver_step step, enum weighting weighting);
void launch_vector_step(kiln_solver *solver, enum solver_step step, enum weighting weighting);

cl_kernel launch_inspection_kernel(kiln_solver *solver);

/* For a method's or a preconditioner's own kernels. The text comes after control.h, common.cl and
 * convergence.cl, and the solver keeps the kernel. The shape is the argument for share_of(). */
cl_kernel launch_build(kiln_solver *solver, const char *file, const char *text, const char *name);
kiln_range launch_groups(const kiln_solver *solver, size_t groups);
cl_uint4 launch_shape(const kiln_solver *solver);

/* Each work-group of a launch leaves a pair of partial results. This combines the last launch's. */
struct pair_total {
    double first, second_sum, second_largest;
};
struct pair_total launch_total(kiln_solver *solver, size_t groups);

/* Runs a pass of scaling.cl, and combines its groups' results. Some passes need the `floors`. */
struct triple {
    double first, second, third;
};
struct triple launch_scaling(kiln_solver *solver, enum scaling_pass pass, struct triple floors);

#endif
