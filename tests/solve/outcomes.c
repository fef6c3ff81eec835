/* What the solver says about systems that are easy, hard and hopeless. system_solve() checks the
 * residual and x of each. */
#include "solve/systems.h"

#include <float.h>
#include <math.h>

static const kiln_type types[] = {KILN_FLOAT, KILN_DOUBLE};

/* With so low a limit, Kiln does not start with the direct method. */
static void assert_chosen(struct system system, const char *method, const char *reason)
{
    struct answer answer = SOLVE(system, AUTO, .max_iterations = 100);
    assert_outcome(answer, "converged", "converged after");
    assert_string_equal(answer.solution.method_name, method);
    assert_contains(answer.solution.method_reason, reason);
}

static void auto_picks_from_the_matrix_and_says_why(void **state)
{
    (void)state;
    struct system negative = system_grid(KILN_DOUBLE, 12, 4);
    system_scale(&negative, -1, 1);
    assert_chosen(system_grid(KILN_DOUBLE, 12, 14), "jacobi", "dominates");
    assert_chosen(system_grid(KILN_DOUBLE, 12, 13), "cg", "one sign");
    assert_chosen(negative, "cg", "one sign");
    assert_chosen(system_grid(KILN_DOUBLE, 5, 2.7), "bicgstab", "not definite");
    assert_chosen(system_of(KILN_DOUBLE, 2, VALUES(2, 1, 1, -2), VALUES(1, 2)), "bicgstab",
                  "both signs");
    assert_chosen(system_of(KILN_DOUBLE, 2, VALUES(2, 1, -1, 2), VALUES(1, 2)), "bicgstab",
                  "not symmetric");
    assert_string_equal(SOLVE(negative, CG, ).solution.method_reason, "");
}

/* In exact arithmetic they need no more steps than the matrix has different eigenvalues. */
static void krylov_methods_end_within_the_number_of_eigenvalues(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 3, 4);
    assert_int_equal(SOLVE(system, CG, ).solution.iterations, 5);
    assert_int_equal(SOLVE(system, BICGSTAB, ).solution.iterations, 5);
    assert_int_equal(SOLVE(system, GMRES, ).solution.iterations, 5);
}

static void jacobi_stops_at_the_first_iterate_within_the_tolerance(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 12, 4);
    size_t iterations = SOLVE(system, JACOBI, ).solution.iterations;
    assert_true(system_residual(&system, system_jacobi(&system, 1, iterations)) <= 1e-8);
    assert_true(system_residual(&system, system_jacobi(&system, 1, iterations - 1)) > 1e-8);
}

static void jacobi_settles_at_the_first_small_change(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 6, 4);
    system_scale(&system, 1000, 50);
    kiln_solver *solver = system_solver(&system, (kiln_solver_options){.stop_on_change = true});
    struct answer answer = system_solve(&system, solver, (kiln_solve_options){.tolerance = 1e-6});
    assert_outcome(answer, "settled", "x stopped changing");
    assert_false(answer.solution.converged);
    size_t count = answer.solution.iterations, n = system.n;
    const double *before = system_jacobi(&system, 1, count - 1);
    assert_true(largest_difference(answer.x, system_jacobi(&system, 1, count), n) < 1e-15);
    assert_true(largest_difference(before, answer.x, n) <= 1e-6);
    assert_true(largest_difference(before, system_jacobi(&system, 1, count - 2), n) > 1e-6);
    answer = system_solve(&system, solver,
                          (kiln_solve_options){.tolerance = 1e-6, .max_iterations = count - 1});
    assert_outcome(answer, "iteration-limit", "allow more iterations");
}

static void scale_of_the_system_changes_nothing(void **state)
{
    (void)state;
    for (size_t i = 0; i < 16; i++) {
        kiln_type type = types[i % 2];
        kiln_method method = (kiln_method)(KILN_METHOD_JACOBI + i / 2 % 4);
        double factor = ldexp(1, (type == KILN_FLOAT ? 115 : 1000) * (i < 8 ? 1 : -1));
        struct system system = system_grid(type, 8, 4);
        struct answer plain = system_solve_by(&system, method, (kiln_solve_options){0});
        system_scale(&system, factor, factor);
        struct answer scaled = system_solve_by(&system, method, (kiln_solve_options){0});
        assert_outcome(scaled, "converged", plain.solution.message);
        assert_memory_equal(scaled.x, plain.x, system.n * sizeof *plain.x);
        system_scale(&system, 1, 1 / factor);
        assert_outcome(system_solve_by(&system, method, (kiln_solve_options){0}), "converged",
                       "after");
    }
}

static void solution_beyond_the_type_is_not_called_converged(void **state)
{
    (void)state;
    struct system huge = system_of(KILN_FLOAT, 1, VALUES(1e-30), VALUES(1e30));
    struct system tiny = system_of(KILN_DOUBLE, 1, VALUES(1e200), VALUES(1e-200));
    struct system partly = system_of(KILN_FLOAT, 2, VALUES(1e30, 0, 0, 1), VALUES(1e-20, 1e-20));
    struct system small_row = system_of(KILN_FLOAT, 2, VALUES(1e20, 0, 0, 1), VALUES(1e-28, 1e-20));
    assert_outcome(SOLVE(huge, AUTO, ), "not-finite", "the solution is beyond the range of f32");
    assert_outcome(SOLVE(tiny, AUTO, ), "not-finite", "the solution is beyond the range of f64");
    assert_outcome(SOLVE(partly, AUTO, ), "not-finite", "the solution is beyond the range of f32");
    assert_outcome(SOLVE(small_row, AUTO, ), "not-finite",
                   "the solution is beyond the range of f32");
}

static void limit_of_one_makes_one_iteration(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 8, 5);
    for (kiln_method method = KILN_METHOD_JACOBI; method <= KILN_METHOD_GMRES; method++) {
        struct answer answer =
            system_solve_by(&system, method, (kiln_solve_options){.max_iterations = 1});
        assert_outcome(answer, "iteration-limit", "reached the limit after 1 iteration,");
        assert_contains(answer.solution.message, "allow more iterations");
    }
}

static void tolerance_is_reached_near_the_floor_and_refused_below_it(void **state)
{
    (void)state;
    for (size_t i = 0; i < 8; i++) {
        struct system system = system_grid(types[i % 2], 8, 4);
        kiln_method method = (kiln_method)(KILN_METHOD_JACOBI + i / 2);
        double epsilon = i % 2 ? DBL_EPSILON : FLT_EPSILON;
        struct answer answer =
            system_solve_by(&system, method, (kiln_solve_options){.tolerance = 8 * epsilon});
        assert_outcome(answer, "converged", "after");
        answer = system_solve_by(&system, method, (kiln_solve_options){.tolerance = epsilon / 100});
        assert_outcome(answer, "out-of-reach",
                       i % 2 ? "out of f64's reach" : "raise it or use f64");
        assert_true(answer.solution.residual < 8 * epsilon && answer.solution.iterations < 2000);
    }
}

static void zero_right_hand_side_gives_zero_whatever_the_guess(void **state)
{
    (void)state;
    struct system system = system_of(KILN_DOUBLE, 2, VALUES(2, 1, 1, 2), VALUES(0, -0.0));
    struct answer answer = SOLVE(system, AUTO, .guess = VALUES(3, 4));
    assert_outcome(answer, "zero-right-hand-side", "so x is zero");
    assert_true(answer.solution.converged && answer.x[0] == 0 && answer.x[1] == 0);
}

static void first_zero_on_the_diagonal_is_named(void **state)
{
    (void)state;
    struct system absent =
        system_of(KILN_DOUBLE, 3, VALUES(1, 0, 0, 0, 0, 0, 0, 1, 0), VALUES(1, 1, 1));
    struct answer answer = SOLVE(absent, JACOBI, );
    assert_outcome(answer, "zero-diagonal", "row 2 is zero");
    assert_int_equal(answer.solution.row, 1);

    struct system cancelling = system_of(KILN_DOUBLE, 2, VALUES(1, 0, -3, 3), VALUES(1, 1));
    cancelling.columns[1] = 1;
    assert_outcome(SOLVE(cancelling, CG, ), "zero-diagonal", "row 2 is zero");
}

static void nan_and_infinity_are_traced_to_their_row(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        double bad = i < 2 ? NAN : -INFINITY, *guess = numbers(100);
        struct system system = system_grid(types[i % 2], 10, 4);
        guess[99] = bad;
        assert_outcome(SOLVE(system, AUTO, .guess = numbers_as(system.type, guess, 100)),
                       "not-finite", "the guess has NaN or infinity in row 100");
        system.b[70] = bad;
        assert_outcome(SOLVE(system, AUTO, ), "not-finite",
                       "the right-hand side has NaN or infinity in row 71");
        system.values[system.starts[33]] = bad;
        struct answer answer = SOLVE(system, AUTO, );
        assert_outcome(answer, "not-finite", "the matrix has NaN or infinity in row 34");
        assert_int_equal(answer.solution.row, 33);
    }
    struct system system = system_of(KILN_DOUBLE, 1, VALUES(1), VALUES(1));
    assert_outcome(SOLVE(system, AUTO, .guess = VALUES(1e200)), "not-finite", "start from zeros");
}

static void divergence_comes_with_advice(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 8, 2.7);
    assert_outcome(SOLVE(system, JACOBI, ), "diverged", "does not dominate every row, so try CG");
    system = system_grid(KILN_DOUBLE, 8, 5);
    kiln_solver *solver = system_solver(&system, (kiln_solver_options){.damping = 1.9});
    assert_outcome(system_solve(&system, solver, (kiln_solve_options){0}), "diverged",
                   "damping above 1");
}

static void growth_that_passes_is_no_divergence(void **state)
{
    (void)state;
    enum {
        N = 30
    };
    double *rows = numbers((size_t)N * N), b[N] = {[N - 1] = 1};
    for (size_t i = 0; i < N; i++) {
        rows[i * N + i] = 1;
        rows[i * N + i + 1] = -2;
    }
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct system system = system_of(types[i], N, rows, b);
        assert_outcome(SOLVE(system, JACOBI, ), "converged", "after 30 iterations");
    }
}

static void breakdown_comes_with_advice(void **state)
{
    (void)state;
    struct system indefinite = system_of(KILN_DOUBLE, 2, VALUES(1, 0, 0, -1), VALUES(1, 1));
    struct system skewed = system_of(KILN_DOUBLE, 2, VALUES(1, -3, 0, 1), VALUES(1, 1));
    struct system singular = system_of(KILN_DOUBLE, 2, VALUES(1, 1, 1, 1), VALUES(1, -1));
    assert_outcome(SOLVE(indefinite, CG, ), "breakdown", "CG needs a definite matrix");
    assert_outcome(SOLVE(skewed, CG, ), "breakdown", "CG needs a symmetric matrix");
    assert_outcome(SOLVE(singular, BICGSTAB, ), "breakdown", "may be singular");
    assert_outcome(SOLVE(singular, GMRES, ), "breakdown", "may be singular");
}

static void bicgstab_gets_past_a_residual_at_right_angles_to_its_product(void **state)
{
    (void)state;
    struct system system = system_of(KILN_DOUBLE, 2, VALUES(1, -2, 0, 1), VALUES(1, 1));
    assert_outcome(SOLVE(system, BICGSTAB, ), "converged", "after");
}

/* Each row takes the next unknown, so GMRES gains nothing until it has n basis vectors. */
static struct system rotation(size_t n)
{
    double *rows = numbers(n * n), *b = numbers(n);
    for (size_t i = 0; i < n; i++)
        rows[i * n + (i + 1) % n] = 1;
    b[0] = 1;
    return system_of(KILN_DOUBLE, n, rows, b);
}

static void gmres_gives_up_when_its_restarts_gain_nothing(void **state)
{
    (void)state;
    struct system within = rotation(30), beyond = rotation(31);
    assert_outcome(SOLVE(within, GMRES, ), "converged", "after 30 iterations");
    assert_outcome(SOLVE(beyond, GMRES, ), "breakdown", "after 90 iterations");
}

static void singular_system_is_solved_or_blamed_on_the_matrix(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct system consistent = system_floating_grid(types[i], 12, 0);
        assert_outcome(SOLVE(consistent, AUTO, ), "converged", "after");
        struct system hopeless[] = {system_floating_grid(types[i], 12, 3),
                                    system_of(types[i], 2, VALUES(1, 1, 1, 1), VALUES(1, 2))};
        for (size_t j = 0; j < COUNT_OF(hopeless); j++) {
            /* x gets so large that the host's residual would not match the device's. */
            const kiln_solution *solution = kiln_solve(
                k, system_solver(&hopeless[j], (kiln_solver_options){0}),
                KILN_SOLVE_OPTIONS(.b = numbers_as(types[i], hopeless[j].b, hopeless[j].n),
                                   .x = numbers(hopeless[j].n), .max_iterations = 1000));
            assert_fine(k);
            assert_false(solution->converged);
            assert_contains(solution->message, "singular");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(auto_picks_from_the_matrix_and_says_why),
        GROUP_TEST(krylov_methods_end_within_the_number_of_eigenvalues),
        GROUP_TEST(jacobi_stops_at_the_first_iterate_within_the_tolerance),
        GROUP_TEST(jacobi_settles_at_the_first_small_change),
        GROUP_TEST(scale_of_the_system_changes_nothing),
        GROUP_TEST(solution_beyond_the_type_is_not_called_converged),
        GROUP_TEST(limit_of_one_makes_one_iteration),
        GROUP_TEST(tolerance_is_reached_near_the_floor_and_refused_below_it),
        GROUP_TEST(zero_right_hand_side_gives_zero_whatever_the_guess),
        GROUP_TEST(first_zero_on_the_diagonal_is_named),
        GROUP_TEST(nan_and_infinity_are_traced_to_their_row),
        GROUP_TEST(divergence_comes_with_advice),
        GROUP_TEST(growth_that_passes_is_no_divergence),
        GROUP_TEST(breakdown_comes_with_advice),
        GROUP_TEST(bicgstab_gets_past_a_residual_at_right_angles_to_its_product),
        GROUP_TEST(gmres_gives_up_when_its_restarts_gain_nothing),
        GROUP_TEST(singular_system_is_solved_or_blamed_on_the_matrix),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
