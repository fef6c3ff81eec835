/* What the parts of `kiln solve` share: load.c loads the system, system.c computes with it on the
 * host, iterate.c runs the solver, monitor.c follows its progress, and result.c writes the outcome.
 */
#ifndef CLI_SOLVE_PARTS_H
#define CLI_SOLVE_PARTS_H

#include "base/array.h"
#include "cli/report.h"
#include "formats/market.h"

#include <kiln/solve.h>

struct solve_request {
    const char *matrix_path;
    const char *b_path; /* this and the other paths may be NULL */
    const char *guess_path;
    const char *output_path;
    const char *history_path;
    bool output_is_npy;
    bool wants_json;

    kiln_type type;
    kiln_method method;
    kiln_preconditioner preconditioner;
    double tolerance;
    size_t max_iterations;
    double damping;
    bool stop_on_change;
};

/* Ax = b as the files give it, in f64. A dense matrix may have b as one more column. */
struct system {
    struct market_matrix matrix;
    size_t vector_count; /* of right-hand sides; at least 1 */
    double *b;           /* that many vectors, one after another */
    double *guess;       /* likewise, or NULL */
};

/* Free the system after a failure too. */
enum status system_load(const struct solve_request *request, struct system *system);
void system_free(struct system *system);

/* Sets b to an augmented matrix's last column, or else to A·1, and says so. */
void system_derive_b(struct system *system);

/* Zeros if `values` is NULL. The caller frees the result. */
float *round_to_f32(const double *values, size_t count);

/* Fails if f32 cannot hold the numbers. */
enum status system_check_f32(const struct system *system);

/* |b - Ax| / |b|, for numbers in the range of f32 and a b that is not zero. */
double system_residual(const struct system *system, const double *x);

/* How far the numbers that underflow in f32 can move an element of x, over the largest element. */
double system_underflow_error(const struct system *system, const double *x);

/* Of one right-hand side. */
struct vector_result {
    kiln_solution solution;  /* of all rounds together */
    char *message, *warning; /* replace the solution's, which the next solve overwrites */
    ARRAY(double) history;   /* the residual at each iteration, if that was asked for */
};

struct solve_result {
    struct vector_result *vectors;
    size_t count; /* it stops at the first vector that has no x */
    const struct vector_result *worst;
    double *x; /* laid out like b; NULL if the solver left any of it unwritten */
    double seconds;
};

/* Fails only if there is no outcome. Free the result then too. */
enum status system_solve(kiln *k, const struct solve_request *request, const struct system *system,
                         struct solve_result *result);

/* Writes the files, prints, and gives the command's exit status. */
enum status result_publish(const struct solve_request *request, const struct system *system,
                           const struct solve_result *result);
void result_free(struct solve_result *result);

/* Follows the iterations for the terminal, the history and Ctrl-C. There is one at a time. */
struct monitor {
    const struct solve_request *request;
    struct vector_result *result; /* of the right-hand side that is being solved */
    double next_drawing;          /* in seconds_now(); infinite without a terminal */
};

struct monitor monitor_start(const struct solve_request *request);
kiln_progress_function monitor_follow;
void monitor_stop(void);

#endif
