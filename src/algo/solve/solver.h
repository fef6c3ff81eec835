/* What a solver is made of, and what its files do for each other. Failures stick on the kiln, so
 * the code runs straight on after one, and loops check kiln_status(). */
#ifndef ALGO_SOLVE_SOLVER_H
#define ALGO_SOLVE_SOLVER_H

#include "algo/common/support.h"
#include "algo/solve/control.h"

#include <kiln/solve.h>

#include <float.h>

#define LEAST_GPU_GROUP 8

/* How a launch divides its units among groups. */
struct share {
    size_t units, units_per_group, groups;
};

/* The constants that the kernels are built with; they explain each. */
struct tuning {
    bool for_gpu;
    size_t group, width, lanes, rows, unroll, items;
    size_t groups_per_compute_unit;
};

struct matrix {
    cl_mem values, columns, row_starts; /* the last two are NULL for a dense one */
    cl_mem blocks, pieces, piece_sums;
    size_t pitch, piece_count;
    bool is_augmented, is_aligned;
    struct share share;
    cl_mem retained[3]; /* those that are the caller's */
};

struct kiln_solver {
    kiln *k;
    cl_device_id device;
    kiln_type type;
    size_t n, stride; /* the elements of a vector, without and with its padding */
    struct tuning tuning;
    struct matrix matrix;
    struct findings findings;

    kiln_method method;
    bool may_change_method;
    const char *method_reason;
    double damping;
    bool stops_on_change;

    cl_mem vectors, control;
    unsigned vector_count;
    bool is_spoiled; /* the last solve may have left NaN in the vectors */
    struct share vector_share;
    bool is_weighted; /* the iterations weigh the rows in their dot products */

    /* Built when first needed. The last index says whether a kernel uses the weights. */
    cl_kernel multiply[MODE_COUNT][2], add_pieces[MODE_COUNT][2], update[2], judge, scale_rows;

    kiln_solution solution;
    struct buffer message;
};

static inline bool solver_is_double(const kiln_solver *solver)
{
    return solver->type == KILN_DOUBLE;
}

static inline double solver_epsilon(const kiln_solver *solver)
{
    return solver_is_double(solver) ? DBL_EPSILON : FLT_EPSILON;
}

static inline size_t solver_bytes(const kiln_solver *solver, size_t count)
{
    return count * kiln_type_size(solver->type);
}

static inline size_t solver_offset(const kiln_solver *solver, unsigned vector)
{
    return solver_bytes(solver, vector * solver->stride);
}

static inline double solver_element(const kiln_solver *solver, const void *array, size_t place)
{
    return solver_is_double(solver) ? ((const double *)array)[place]
                                    : ((const float *)array)[place];
}

static inline cell cell_of(const kiln_solver *solver, double value)
{
    return solver_is_double(solver) ? (cell){.as_double = value} : (cell){.as_float = (float)value};
}

static inline double cell_value(const kiln_solver *solver, cell value)
{
    return solver_is_double(solver) ? value.as_double : value.as_float;
}

/* create.c */
extern const kiln_object_kind solver_kind;
kiln_solver *solver_create(kiln *k, const kiln_solver_options *options, const struct tuning *trial);

/* tuned.c: changes the default constants to those of `trial`, which the tuner is timing; or, if
 * that is NULL, to the stored winner's for this class of matrices. */
void tuning_adjust(kiln_solver *solver, const kiln_solver_options *options,
                   const struct tuning *trial);

/* matrix.c: checks the matrix, and puts it on the device. */
cl_int matrix_prepare(kiln_solver *solver, const kiln_solver_options *options, struct error *error);

/* inspect.c: fills the inverse diagonal and the findings, and settles the method. */
cl_int inspect_matrix(kiln_solver *solver, struct error *error);

/* launch.c: nothing waits but launch_total() and launch_scaling(). */
struct share launch_share(const kiln_solver *solver, size_t units);
cl_kernel launch_inspection_kernel(kiln_solver *solver);
void launch_multiply(kiln_solver *solver, unsigned mode, unsigned step);
void launch_update(kiln_solver *solver, enum step step);
void launch_judge(kiln_solver *solver, enum step step, const struct share *share);

/* The pairs that the last launch left, combined. */
struct total {
    double first, second_sum, second_largest;
};
struct total launch_total(kiln_solver *solver, const struct share *share);

/* Runs a pass of scaling.cl, and combines its groups' results. Some passes need the `floors`. */
struct triple {
    double first, second, third;
};
struct triple launch_scaling(kiln_solver *solver, enum pass pass, struct triple floors);

/* How good x is, with the rows as they are or with weights. */
struct measure {
    double residual; /* relative to b_norm */
    double b_norm;
    double floor; /* the residual that rounding x alone would leave */
    double depth; /* the factor by which the weights reach below the usual sizes of rows */
};

/* One solve. The system is scaled by a power of two that keeps its squares from overflowing or
 * vanishing. */
struct attempt {
    kiln_solver *solver;
    kiln_solve_options options;
    double scale, norm_scale;
    bool is_scaled_high;
    struct measure plain, scaled;
    size_t reported; /* iterations that the callback has had */
    bool is_cancelled;
    const char *not_finite;  /* for that outcome: what is; NULL for the guess's residual */
    kiln_solution *solution; /* the solver's; kept current */
};

/* iterate.c: from the scaled b and x to an outcome, with x in its place again. */
void iterate(struct attempt *attempt);

/* Recomputes both residuals from A, b and x. */
void iterate_assess(struct attempt *attempt);

static inline bool attempt_has_converged(const struct attempt *attempt)
{
    return attempt->solution->residual <= attempt->options.tolerance &&
           attempt->solution->scaled_residual <= attempt->options.tolerance;
}

/* scaling.c: one of the steps that measure b and x, or multiply them by `scale`. */
struct total scaling_step(const struct attempt *attempt, enum step step, double scale);

/* Scales b and x, and decides whether the first run is weighted. */
void scaling_start(struct attempt *attempt, double largest_in_b);

/* Scales them up if the weights reach rows so small that CG's sums would underflow, and returns
 * whether it did. The residual and the weights are then out of date, and runs must be weighted. */
bool scaling_make_room(struct attempt *attempt);

/* These measure the residual that is in R: with new weights from x, with new weights for an x that
 * is still a guess, and with the weights as they are. Estimating overwrites P. */
struct measure scaling_weigh(kiln_solver *solver);
struct measure scaling_estimate(kiln_solver *solver);
struct measure scaling_measure(kiln_solver *solver);

/* outcome.c: fills in the solution's texts. */
void outcome_describe(const struct attempt *attempt);

#endif
