/* The methods. Each is a file in methods/ and a row in method.c's table. iterate.c drives all but
 * the direct one, whose row has only a name. A new one also needs a value of kiln_method, its
 * vectors in control.h, and its kernels. */
#ifndef ALGO_SOLVE_METHOD_H
#define ALGO_SOLVE_METHOD_H

#include "algo/solve/state.h"

struct solver_method {
    const char *name;
    unsigned vector_count; /* it uses this many of enum vector, from the first */

    /* A stationary method, unlike a Krylov one, can be damped and can stop on the change in x. It
     * is watched for stalls, and rounding errors do not build up in it. */
    bool is_stationary;

    /* After a run whose target proved too loose, it can go on without a restart.
     * queue_iteration()'s index then starts at 1. */
    bool can_resume;

    /* Its sums underflow in very small rows, unless scaling_avoid_underflow() precedes a run. */
    bool may_underflow;

    /* The powers of two that the diagonal may span before the first run needs weights. */
    int unweighted_span;

    /* The launches by which the convergence test trails an iteration. If this is not zero, launches
     * alternate between the two copies of struct progress. */
    unsigned test_lag;

    /* An iteration's work, in products with the matrix and passes over a vector. */
    unsigned products, vector_passes;

    /* The iterations after which it must restart; zero for any number. */
    unsigned longest_run;

    /* `index` counts from 0 in each run. */
    void (*queue_iteration)(kiln_solver *solver, unsigned index);

    /* Optional. Puts the last iterate of a run into VECTOR_X. */
    void (*finish_run)(struct solve_state *state, const struct progress *progress);

    /* Optional. Prepares another run after a breakdown, or returns false. The run that broke down
     * divided the residual by `gain`. */
    bool (*recover)(struct solve_state *state, double gain);

    /* What to tell a user whose solve did not converge. */
    const char *(*advice)(const struct solve_state *state);
};

extern const struct solver_method jacobi_method, cg_method, bicgstab_method, gmres_method,
    direct_method;

/* NULL for KILN_METHOD_AUTO, and for a number that is no method. */
const struct solver_method *method_find(kiln_method method);

/* Makes these the solution's method and preconditioner, and gets the solver ready to run them. The
 * vectors keep their contents. */
struct method_choice {
    kiln_method method;
    kiln_preconditioner preconditioner;
    const char *reason;
};
void method_use(kiln_solver *solver, struct method_choice choice);

#endif
