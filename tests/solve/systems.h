/* Linear systems for the solver's tests, and what the host makes of them in double precision. */
#ifndef TESTS_SOLVE_SYSTEMS_H
#define TESTS_SOLVE_SYSTEMS_H

#include "matrix/samples.h"

#include <kiln/solve.h>

/* CSR. All numbers are doubles that `type` holds exactly, and last until the test ends. */
struct system {
    kiln_type type;
    size_t n;
    uint32_t *starts, *columns;
    double *values, *b;
};

/* Everything in it is zero. */
struct system system_empty(kiln_type type, size_t n, size_t entries);

struct system system_of(kiln_type type, size_t n, const double *rows, const double *b);

/* Five points on a square grid: `centre` on the diagonal, and -1 for each neighbour. */
struct system system_grid(kiln_type type, size_t side, double centre);

/* Each row adds up to zero, so b must too. It does if the offset is 0 and `side` a multiple of 3.
 */
struct system system_floating_grid(kiln_type type, size_t side, double b_offset);

/* Every entry is random, and b is zero. */
struct system system_full(kiln_type type, size_t n, uint64_t *seed);

/* Diagonally dominant, with entries out of order and repeated. Row 0 has `longest` or more. */
struct system_recipe {
    kiln_type type;
    size_t n, longest;
    bool is_symmetric;
};
struct system system_random(struct system_recipe recipe, uint64_t *seed);

/* Sets b so that x[i] is 2 + cos i, and returns that x. */
const double *system_plant_answer(struct system *system);

void system_scale(struct system *system, double matrix_factor, double b_factor);
double system_residual(const struct system *system, const double *x);
double *system_jacobi(const struct system *system, double damping, size_t iterations);

/* Rows `pitch` apart, with b in column n if `augmented`, and NaN wherever nothing may be read. */
void *system_dense(const struct system *system, size_t pitch, bool augmented);

/* Adds the system, as CSR in host memory, to the options. */
kiln_solver *system_solver(const struct system *system, kiln_solver_options options);

#define UNTOUCHED 77.0
struct answer {
    kiln_solution solution;
    double *x; /* all UNTOUCHED before the solve */
};

double largest_difference(const double *one, const double *other, size_t n);

/* Adds b and x to the options. Whatever the outcome, it checks that the residual is x's, that
 * `converged` is true to it, and that an x without one was left alone. */
struct answer system_solve(const struct system *system, kiln_solver *solver,
                           kiln_solve_options options);

/* One solve by a new solver. */
struct answer system_solve_by(const struct system *system, kiln_method method,
                              kiln_solve_options options);

/* By the Krylov method that Kiln chooses, which a preconditioner keeps from going direct. */
struct answer system_iterate(const struct system *system, kiln_solve_options options);

#define VALUES(...) ((const double[]){__VA_ARGS__})
#define SOLVE(system, method, ...)                                                                 \
    system_solve_by(&(system), KILN_METHOD_##method,                                               \
                    (kiln_solve_options){.struct_size = 0, __VA_ARGS__})

#define assert_outcome(answer, wanted, part)                                                       \
    do {                                                                                           \
        kiln_solution said = (answer).solution;                                                    \
        assert_contains(said.message, part);                                                       \
        assert_string_equal(said.outcome_name, wanted);                                            \
    } while (0)

#endif
