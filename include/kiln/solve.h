/* Solving Ax = b, by iteration on the device or directly on the host. docs/solver.md has the
 * methods and their limits.
 *
 *   kiln_solver *solver = kiln_solver_create(
 *       k, KILN_SOLVER_OPTIONS(.type = KILN_DOUBLE, .n = n, .values_array = KILN_INPUT(a)));
 *   const kiln_solution *solution = kiln_solve(
 *       k, solver, KILN_SOLVE_OPTIONS(.b_array = KILN_INPUT(b), .x_array = KILN_OUTPUT(x)));
 *
 * Wrong arguments and the device's failures stick, as everywhere. What the numbers do is no
 * failure, but an outcome: check that too.
 *
 * Each array of numbers is given in one of three ways: `b_array` is host memory whose type is
 * checked, `b_buffer` is a buffer of the kiln's context, and `b` is a bare pointer to host memory,
 * which cannot be checked. */
#ifndef KILN_SOLVE_H
#define KILN_SOLVE_H

#include <kiln/matrix.h>

typedef struct kiln_solver kiln_solver;

typedef enum kiln_method {
    KILN_METHOD_AUTO, /* chosen from the matrix; the solution says which */
    KILN_METHOD_JACOBI,
    KILN_METHOD_CG,       /* for symmetric definite matrices */
    KILN_METHOD_BICGSTAB, /* for any */
    KILN_METHOD_GMRES,    /* for any; restarted after every 30 iterations */
    KILN_METHOD_DIRECT    /* LU factors on the host, which are kept for further solves */
} kiln_method;

/* For CG, BiCGSTAB and GMRES. */
typedef enum kiln_preconditioner {
    KILN_PRECONDITIONER_AUTO,
    KILN_PRECONDITIONER_NONE,
    KILN_PRECONDITIONER_DIAGONAL,
    KILN_PRECONDITIONER_AMG /* algebraic multigrid */
} kiln_preconditioner;

typedef struct kiln_solver_options {
    size_t struct_size;
    kiln_type type; /* KILN_FLOAT or KILN_DOUBLE, of the matrix and of all vectors */
    size_t n;       /* rows and unknowns; below 2^31 */

    /* Dense, row after row; or the stored entries of CSR. */
    const void *values;
    cl_mem values_buffer;
    size_t pitch;   /* elements from one dense row to the next; by default, a row's length */
    bool augmented; /* each dense row has n + 1 elements, and the last is b's */

    /* For CSR: n + 1 places in `values` from 0, and each entry's column from 0. The entries of a
     * row may come in any order, and those of one column add up. Buffers hold uint or int. */
    const uint32_t *row_starts;
    cl_mem row_starts_buffer;
    const uint32_t *columns;
    cl_mem columns_buffer;

    kiln_method method;
    double damping;      /* Jacobi's share of each step, above 0 and below 2; 1 */
    bool stop_on_change; /* Jacobi stops when no element of x moves by more than the tolerance */

    cl_device_type tuned_for; /* CL_DEVICE_TYPE_GPU or _CPU; by default, the device's */

    kiln_input values_array;

    /* A square matrix, in place of the type, n, the arrays and tuned_for. It must outlive the
     * solver, which follows changes to its values. */
    kiln_matrix *matrix;

    kiln_preconditioner preconditioner;
} kiln_solver_options;

#define KILN_SOLVER_OPTIONS(...) KILN_SIZED_(kiln_solver_options, __VA_ARGS__)

/* Prepares a matrix for any number of solves on the active queue's device. Host arrays are uploaded
 * now. Buffers are retained and only read; they must not change while the solver lives.
 *
 * Sizes that do not fit together, a column outside the matrix and options that conflict are
 * CL_INVALID_VALUE. A matrix too large for the device is CL_MEM_OBJECT_ALLOCATION_FAILURE, and
 * KILN_DOUBLE on a device without it is CL_INVALID_OPERATION. */
KILN_API kiln_solver *kiln_solver_create(kiln *k, const kiln_solver_options *options);

/* Gets each iteration's relative residual, from iteration 0, in batches; the scaled one while the
 * solver steers by that. It runs on the caller's thread and must not use the kiln. Returning false
 * cancels the solve after the current batch. A direct solve has only iteration 0, which is its
 * result, and cannot be cancelled. */
typedef bool kiln_progress_function(size_t iteration, double residual, void *user_data);

typedef struct kiln_solve_options {
    size_t struct_size;
    const void *b; /* for an augmented matrix, its last column by default */
    cl_mem b_buffer;
    void *x; /* receives the result */
    cl_mem x_buffer;
    const void *guess; /* where to start, which may be x; zeros by default */
    cl_mem guess_buffer;
    size_t count; /* the length of the host vectors, if it is to be checked against n */

    double tolerance;      /* for `residual` and `scaled_residual`; 1e-8, or 1e-5 for KILN_FLOAT */
    size_t max_iterations; /* 10,000 */
    kiln_progress_function *progress;
    void *user_data;

    kiln_input b_array;
    kiln_output x_array;
    kiln_input guess_array;

    /* b, x and the guess each hold this many vectors of n elements, one after another; 1. Each has
     * the whole of max_iterations, and `progress` starts from 0 again. */
    size_t vector_count;
} kiln_solve_options;

#define KILN_SOLVE_OPTIONS(...) KILN_SIZED_(kiln_solve_options, __VA_ARGS__)

typedef enum kiln_solve_outcome {
    /* x is the answer. */
    KILN_SOLVE_CONVERGED,
    KILN_SOLVE_ZERO_RIGHT_HAND_SIDE, /* so x is zero */
    KILN_SOLVE_SETTLED,              /* x stopped changing, as asked; see the residual */

    /* x is the last iterate, from which another solve can go on. */
    KILN_SOLVE_ITERATION_LIMIT,
    KILN_SOLVE_OUT_OF_REACH, /* rounding keeps the residual above the tolerance */
    KILN_SOLVE_BREAKDOWN,
    KILN_SOLVE_CANCELLED,

    /* x is left as it was. */
    KILN_SOLVE_DIVERGED,
    KILN_SOLVE_ZERO_DIAGONAL,
    KILN_SOLVE_NOT_FINITE, /* NaN or infinity in the input, or x beyond the type's range */
    KILN_SOLVE_SINGULAR    /* and no x was found that fits b */
} kiln_solve_outcome;

/* Made by Kiln only; later releases add fields at the end. */
typedef struct kiln_solution {
    kiln_solve_outcome outcome;
    const char *outcome_name;  /* such as "zero-diagonal" */
    bool converged;            /* `residual` and `scaled_residual` are within the tolerance */
    kiln_method method;        /* the one that ran last; never KILN_METHOD_AUTO */
    const char *method_name;   /* "jacobi", "cg", "bicgstab", "gmres" or "direct" */
    const char *method_reason; /* why it was chosen; "" if the caller chose */
    size_t iterations;
    double residual;     /* |b - Ax| / |b| in the 2-norm, from x; NaN if x was not written */
    size_t row;          /* from 0, with the zero, the NaN or no pivot; SIZE_MAX if there is none */
    const char *message; /* the outcome in words, with any advice; it counts rows from 1 */

    /* The residual with each row divided by the size of its terms, so that units do not matter. */
    double scaled_residual;

    const char *preconditioner_name;    /* "none", "diagonal" or "amg" */
    kiln_preconditioner preconditioner; /* the method's; never KILN_PRECONDITIONER_AUTO */

    /* Only a factorisation finds these out. The bound is on x's largest error over its largest
     * element, if A and b are right to their last digit; NaN if x came from an iteration. */
    bool is_singular;
    double error_bound;

    /* Why an x that fits may not be the one that is wanted, or "". The message ends with it. */
    const char *warning;

    /* The right-hand side that this is about, from 0. Of several, kiln_solve() returns the solution
     * of the one that went worst. `each` has them all in order, and then NULL. */
    size_t vector;
    const struct kiln_solution *const *each;
} kiln_solution;

/* Solves on the active queue, and returns when x is written. The same input gives the same bits on
 * one device, until that is tuned (kiln/tune.h). The answer is valid until the solver's next solve
 * or release; NULL on failure.
 *
 * A vector that is missing, of another type or of another length is CL_INVALID_VALUE, as is a
 * solver of another kiln; a buffer may be longer than n. A buffer of another context is
 * CL_INVALID_CONTEXT. A queue that is out of order or on another device is
 * CL_INVALID_COMMAND_QUEUE. With KILN_METHOD_DIRECT, factors that do not fit are
 * CL_OUT_OF_HOST_MEMORY, and a missing SuperLU or LAPACK is CL_INVALID_OPERATION. */
KILN_API const kiln_solution *kiln_solve(kiln *k, kiln_solver *solver,
                                         const kiln_solve_options *options);

#endif
