/* The direct method, when it is asked for. */
#include "solve/layouts.h"

#include <math.h>

static const kiln_type types[] = {KILN_FLOAT, KILN_DOUBLE};

static void every_layout_is_solved(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < 24; i++) {
        bool is_dense = i / 2 % 2;
        layout_check((struct layout){.type = types[i % 2],
                                     .n = 1 + random_below(&seed, 90),
                                     .longest = is_dense ? 0 : 20,
                                     .gap = is_dense ? i % 3 : 0,
                                     .augmented = is_dense && i >= 12,
                                     .home = (enum home)(i / 4 % 3)},
                     KILN_METHOD_DIRECT, 0, &seed);
    }
}

static struct system hilbert(kiln_type type, size_t n)
{
    double *rows = numbers(n * n);
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < n; column++)
            rows[row * n + column] = 1 / (double)(row + column + 1);
    return system_of(type, n, rows, numbers(n));
}

static void bound_covers_the_error_and_few_digits_are_told(void **state)
{
    (void)state;
    static const struct {
        kiln_type type;
        size_t n;
        const char *warning;
    } cases[] = {{KILN_DOUBLE, 4, ""},
                 {KILN_DOUBLE, 9, "only about 4 digits"},
                 {KILN_DOUBLE, 11, "only about 1 digit of"},
                 {KILN_FLOAT, 2, ""},
                 {KILN_FLOAT, 5, "only about 1 digit of"},
                 {KILN_FLOAT, 7, "no digit"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct system system = hilbert(cases[i].type, cases[i].n);
        const double *x = system_plant_answer(&system);
        struct answer answer = SOLVE(system, DIRECT, );
        assert_outcome(answer, "converged", "with LU factors");
        assert_contains(answer.solution.warning, cases[i].warning);
        assert_int_equal(!*answer.solution.warning, !*cases[i].warning);
        assert_true(largest_difference(answer.x, x, system.n) <= 3 * answer.solution.error_bound);
    }
}

static void singular_matrix_is_named(void **state)
{
    (void)state;
    struct system empty_row =
        system_of(KILN_DOUBLE, 3, VALUES(1, 2, 3, 0, 0, 0, 4, 5, 7), VALUES(1, 1, 1));
    struct answer answer = SOLVE(empty_row, DIRECT, );
    assert_outcome(answer, "singular", "row 2 is empty");
    assert_int_equal(answer.solution.row, 1);

    struct system others[] = {
        system_of(KILN_DOUBLE, 2, VALUES(1, 2, 2, 4), VALUES(1, 1)),
        system_of(KILN_DOUBLE, 3, VALUES(.1, .2, .3, .4, .5, .6, .7, .8, .9), VALUES(1, 0, 5)),
        system_floating_grid(KILN_DOUBLE, 12, 3), system_floating_grid(KILN_FLOAT, 30, 3)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        answer = SOLVE(others[i], DIRECT, );
        assert_outcome(answer, "singular", "the matrix is singular");
        assert_true(answer.solution.is_singular);
    }
}

static void bad_numbers_have_the_outcomes_of_an_iteration(void **state)
{
    (void)state;
    struct system system = system_of(KILN_DOUBLE, 2, VALUES(0, 1, 1, 0), VALUES(0, 0));
    struct answer answer = SOLVE(system, DIRECT, );
    assert_outcome(answer, "zero-right-hand-side", "so x is zero");
    assert_true(answer.x[0] == 0 && answer.x[1] == 0);
    assert_outcome(SOLVE(system, DIRECT, .guess = VALUES(NAN, 0)), "not-finite", "the guess has");
    system.b[1] = INFINITY;
    assert_outcome(SOLVE(system, DIRECT, ), "not-finite", "side has NaN or infinity in row 2");
    system.values[0] = NAN;
    assert_outcome(SOLVE(system, DIRECT, ), "not-finite", "the matrix has NaN");

    struct system beyond[] = {system_of(KILN_FLOAT, 1, VALUES(1e-30), VALUES(1e30)),
                              system_of(KILN_FLOAT, 1, VALUES(1e30), VALUES(1e-30)),
                              system_of(KILN_DOUBLE, 1, VALUES(1e-200), VALUES(1e200)),
                              system_of(KILN_DOUBLE, 1, VALUES(1e200), VALUES(1e-200))};
    for (size_t i = 0; i < COUNT_OF(beyond); i++)
        assert_outcome(SOLVE(beyond[i], DIRECT, ), "not-finite", "solution is beyond the range");

    struct system third = system_of(KILN_FLOAT, 1, VALUES(3), VALUES(1));
    assert_outcome(SOLVE(third, DIRECT, .tolerance = 1e-12), "out-of-reach", "or use f64");
}

static uint64_t count_commands(void)
{
    uint64_t count = 0;
    for (const kiln_profile_row *const *row = kiln_profile(k); *row; row++)
        count += (*row)->count;
    return count;
}

static void factors_are_kept_until_the_values_change(void **state)
{
    (void)state;
    const double swap[] = {0, 1, 1, 0}, singular[] = {1, 1, 1, 1}, other[] = {2, 0, 0, 4};
    const double b[] = {6, 8};
    double x[2];
    kiln_matrix *matrix = kiln_matrix_create(
        k, KILN_MATRIX_OPTIONS(.row_count = 2, .values_array = KILN_INPUT(swap)));
    kiln_solver *solver =
        kiln_solver_create(k, KILN_SOLVER_OPTIONS(.matrix = matrix, .method = KILN_METHOD_DIRECT));
    const kiln_solve_options *options = KILN_SOLVE_OPTIONS(.b = b, .x = x);
    kiln_solve(k, solver, options);
    kiln_profile_reset(k);
    assert_true(kiln_solve(k, solver, options)->converged && x[0] == 8 && x[1] == 6);
    assert_int_equal(count_commands(), 0);

    kiln_matrix_set_values(k, matrix, KILN_VALUES_OPTIONS(.values_array = KILN_INPUT(singular)));
    assert_int_equal(kiln_solve(k, solver, options)->outcome, KILN_SOLVE_SINGULAR);
    kiln_matrix_set_values(k, matrix, KILN_VALUES_OPTIONS(.values_array = KILN_INPUT(other)));
    assert_false(kiln_solve(k, solver, options)->is_singular);
    assert_true(x[0] == 3 && x[1] == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(every_layout_is_solved),
        GROUP_TEST(bound_covers_the_error_and_few_digits_are_told),
        GROUP_TEST(singular_matrix_is_named),
        GROUP_TEST(bad_numbers_have_the_outcomes_of_an_iteration),
        GROUP_TEST(factors_are_kept_until_the_values_change),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
