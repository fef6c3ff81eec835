/* The preconditioners. Each is a file in preconditioners/, a row in preconditioner.c's table and a
 * value of kiln_preconditioner. CG, BiCGSTAB and GMRES work with any of them.
 *
 * A preconditioner M approximates solver->matrix exactly as the caller gave it. That is never
 * scaled, and the rows' weights (see scaling.c) never reach the vectors that apply() gets: `from`
 * is in the units of b, and `to` in those of x.
 *
 * Both carry the same unknown factor, though, so apply() must be linear. Usually b's largest
 * element is brought near the fourth root of a typical diagonal entry, and `from` falls from there
 * as the residual does. If the rows are uneven, b * b / diagonal is instead brought near 2^512 in
 * f64, or 2^64 in f32. So an f64 vector may be far outside f32's range: scale it before narrowing
 * it.
 *
 * For CG, M must be symmetric, and definite with A's sign, which may be negative. */
#ifndef ALGO_SOLVE_PRECONDITIONER_H
#define ALGO_SOLVE_PRECONDITIONER_H

#include "algo/solve/solver.h"

struct solver_preconditioner {
    const char *name;

    /* With a zero on the diagonal it is never set up, and the outcome is zero-diagonal. */
    bool needs_diagonal;

    /* The methods' own kernels multiply by VECTOR_INVERSE, and apply() is not called. */
    bool is_fused;

    /* For one that is costly: the most iterations to queue before the host looks for convergence.
     * Batches then also stop short of where the run is likely to end. Zero for no such limit. */
    unsigned longest_batch;

    /* Optional. Called by the first solve that needs it, and again after the matrix's values have
     * changed. The matrix is finite, and the findings and VECTOR_INVERSE are current. It may wait
     * for the device, and keeps what it makes in solver->preconditioner_state. A failure sticks on
     * the kiln. */
    void (*setup)(kiln_solver *solver);

    /* Queues to = M^-1 from on the active queue, without waiting, with the same bits each time.
     *
     * These are two different values of enum vector. Each is solver->n elements of solver->type, at
     * solver_offset() in solver->vectors; that buffer may be replaced between calls. `from` must
     * not change. `to` may hold anything, and its padding must stay zero.
     *
     * The result is ignored if the run has ended. Kernels may save their work then: the first uint
     * of solver->control is not zero. */
    void (*apply)(kiln_solver *solver, unsigned from, unsigned to);

    /* Optional. Undoes setup(), also one that failed, before another set-up. It is not called when
     * the solver goes, so the state must be held through kiln_object_keep(k, solver, ...). */
    void (*release)(kiln_solver *solver);
};

extern const struct solver_preconditioner no_preconditioner, diagonal_preconditioner,
    amg_preconditioner;

/* NULL for KILN_PRECONDITIONER_AUTO, and for a number that has no row. */
const struct solver_preconditioner *preconditioner_find(kiln_preconditioner preconditioner);

/* Makes it solver->preconditioner, and sets it up unless it is that already. */
void preconditioner_use(kiln_solver *solver, kiln_preconditioner preconditioner);
void preconditioner_drop(kiln_solver *solver);

/* Calls apply(), unless the preconditioner is fused. */
void preconditioner_apply(kiln_solver *solver, unsigned from, unsigned to);

#endif
