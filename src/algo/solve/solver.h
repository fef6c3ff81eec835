/* The solver object: a matrix on the device, with the vectors and kernels that solve for it.
 * Failures stick on the kiln, so the code runs straight on after one, and loops check
 * kiln_status(). */
#ifndef ALGO_SOLVE_SOLVER_H
#define ALGO_SOLVE_SOLVER_H

#include "algo/direct/state.h"
#include "algo/matrix/product.h"
#include "algo/solve/control.h"
#include "base/report.h"

#include <kiln/solve.h>

#include <float.h>

struct kiln_solver {
    kiln *k;
    cl_device_id device;
    kiln_type type;
    size_t n, stride; /* the elements of a vector, without and with its padding */
    struct matrix_tuning tuning;

    /* The caller may release or change a matrix of theirs. The version is that of the findings. */
    kiln_matrix *matrix;
    uint64_t matrix_identity, matrix_version;
    bool is_augmented;
    struct findings findings;

    /* What the caller asked for. The solution says what is running. */
    kiln_method wanted_method;
    kiln_preconditioner wanted_preconditioner;
    const struct solver_preconditioner *preconditioner; /* NULL unless it is set up */
    void *preconditioner_state;                         /* its own */
    double damping;                                     /* zero if none was given */
    bool stops_on_change;

    cl_mem vectors, control;
    unsigned vector_count;
    bool may_hold_nan; /* the last solve may have left NaN in the vectors */
    bool is_weighted;  /* the iterations weigh the rows in their dot products */
    struct partition vector_partition;

    /* Built when first needed. The last index says whether a kernel uses the weights, and update's
     * first whether it has the diagonal preconditioner fused in. */
    struct product multiply[MODE_COUNT][2];
    cl_kernel update[2][2], update_scalars[2], scale_rows;
    struct {
        cl_kernel update_basis, project, add_projections, rotate, substitute;
        cl_mem least_squares;
    } gmres;

    /* The direct method's factors, or why there are none, once they have been planned. */
    struct direct_solver direct;
    bool is_planned, is_singular;
    bool recovers_x;           /* though it counts as singular; see refine_recovers() */
    const char *direct_reason; /* why Kiln took their answer; NULL until it has */

    kiln_solution solution; /* of the right-hand side that is being solved */
    struct kept_solutions {
        size_t count;
        struct kept_solution *items;
        const kiln_solution **each;
    } kept; /* see solutions.c */
};

static inline bool solver_is_double(const kiln_solver *solver)
{
    return solver->type == KILN_DOUBLE;
}

static inline double solver_epsilon(const kiln_solver *solver)
{
    return solver_is_double(solver) ? DBL_EPSILON : FLT_EPSILON;
}

/* What the device adds up the rows of the true residual in. */
static inline kiln_type solver_residual_type(const kiln_solver *solver)
{
    return kiln_device_describe(solver->k)->has_double ? KILN_DOUBLE : solver->type;
}

static inline size_t solver_bytes(const kiln_solver *solver, size_t count)
{
    return count * kiln_type_size(solver->type);
}

static inline size_t solver_offset(const kiln_solver *solver, unsigned vector)
{
    return solver_bytes(solver, vector * solver->stride);
}

static inline double solver_element(const kiln_solver *solver, const void *array, size_t index)
{
    return solver_is_double(solver) ? ((const double *)array)[index]
                                    : ((const float *)array)[index];
}

static inline cell cell_of(const kiln_solver *solver, double value)
{
    return solver_is_double(solver) ? (cell){.as_double = value} : (cell){.as_float = (float)value};
}

static inline double cell_value(const kiln_solver *solver, cell value)
{
    return solver_is_double(solver) ? value.as_double : value.as_float;
}

static inline const char *solver_precision(const kiln_solver *solver)
{
    return solver_is_double(solver) ? "f64" : "f32";
}

static inline double solver_default_tolerance(const kiln_solver *solver)
{
    return solver_is_double(solver) ? 1e-8 : 1e-5;
}

static inline bool solver_is_symmetric(const kiln_solver *solver)
{
    return !solver->findings.asymmetry[0] && !solver->findings.asymmetry[1];
}

#endif
