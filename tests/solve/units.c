/* The solver finds the right x whatever units the rows and the unknowns are in. */
#include "solve/systems.h"

#include <math.h>

static const kiln_type types[] = {KILN_FLOAT, KILN_DOUBLE};
static const kiln_solve_options plainly;

/* `units` is what each element of x has been divided by, or NULL. */
static void assert_right(const struct system *system, struct answer answer, const double *wanted,
                         const double *units)
{
    assert_outcome(answer, "converged", "converged");
    double allowed = system->type == KILN_DOUBLE ? 2e-6 : 2e-3, largest = 0;
    for (size_t i = 0; i < system->n; i++)
        largest = fmax(largest, fabs(wanted[i]));
    for (size_t i = 0; i < system->n; i++) {
        double x = answer.x[i] * (units ? units[i] : 1);
        if (!(fabs(x - wanted[i]) <= allowed * largest))
            fail_msg("%s in %s %s, but x[%zu] is %g, not %g", answer.solution.method_name,
                     kiln_type_name(system->type), answer.solution.message, i, x, wanted[i]);
    }
}

static void change_units(struct system *system, const double *rows, const double *unknowns)
{
    for (size_t row = 0; row < system->n; row++) {
        for (size_t i = system->starts[row]; i < system->starts[row + 1]; i++)
            system->values[i] *= rows[row] * unknowns[system->columns[i]];
        system->b[row] *= rows[row];
    }
    system_scale(system, 1, 1);
}

/* Five nodes, whose ends are held at 100 and 20 by a penalty. */
static struct system rod(kiln_type type, double penalty, bool is_symmetric)
{
    double end = is_symmetric ? -1 : 0;
    const double rows[5][5] = {{penalty, end, 0, 0, 0},
                               {-1, 2, -1, 0, 0},
                               {0, -1, 2, -1, 0},
                               {0, 0, -1, 2, -1},
                               {0, 0, 0, end, penalty}};
    return system_of(type, 5, (const double *)rows, VALUES(100 * penalty, 0, 0, 0, 20 * penalty));
}

static const double along_the_rod[] = {100, 80, 60, 40, 20};

static void penalty_rows_do_not_hide_the_others(void **state)
{
    (void)state;
    static const double penalties[2][3] = {{1e6, 1e15, 1e30}, {1e9, 1e30, 1e250}};
    for (size_t i = 0; i < 12; i++) {
        struct system system = rod(types[i % 2], penalties[i % 2][i / 2 % 3], i / 6);
        for (kiln_method method = KILN_METHOD_AUTO; method <= KILN_METHOD_GMRES; method++)
            if (method != KILN_METHOD_CG || i / 6)
                assert_right(&system, system_solve_by(&system, method, plainly), along_the_rod,
                             NULL);
    }
}

static void penalty_on_an_unknown_in_other_units_does_not_either(void **state)
{
    (void)state;
    const double units[] = {1e-10, 1, 1, 1, 1e-20};
    struct system system = rod(KILN_DOUBLE, 1e30, true);
    change_units(&system, units, units);
    struct answer answer = system_iterate(&system, plainly);
    assert_string_equal(answer.solution.method_name, "cg");
    assert_right(&system, answer, along_the_rod, units);
}

static void guess_that_only_fits_the_penalty_rows_is_no_answer(void **state)
{
    (void)state;
    struct system system = rod(KILN_DOUBLE, 1e30, true);
    kiln_solve_options options = {.guess_array = KILN_INPUT(VALUES(100, 50, 0, 10, 20))};
    assert_right(&system, system_iterate(&system, options), along_the_rod, NULL);
    options.max_iterations = 1;
    struct answer answer = system_solve_by(&system, KILN_METHOD_JACOBI, options);
    assert_outcome(answer, "iteration-limit", "with the rows scaled");
    assert_true(answer.solution.residual < 1e-8 && !answer.solution.converged);
    options.guess_array = KILN_INPUT(along_the_rod);
    assert_outcome(system_iterate(&system, options), "converged", "after 0 ");
}

static void dense_matrix_in_a_buffer_is_scaled_and_left_unchanged(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        bool for_gpu = i % 2;
        struct system system = rod(for_gpu ? KILN_FLOAT : KILN_DOUBLE, 1e30, false);
        size_t count = 5 * (size_t)8, size = count * kiln_type_size(system.type);
        void *rows = system_dense(&system, 8, false), *after = numbers(count);
        cl_mem values = kiln_buffer_from(k, system.type, 0, count, rows);
        kiln_solver *solver = kiln_solver_create(
            k, KILN_SOLVER_OPTIONS(.type = system.type, .n = 5, .values_buffer = values, .pitch = 8,
                                   .method = i < 2 ? KILN_METHOD_JACOBI : KILN_METHOD_BICGSTAB,
                                   .tuned_for = for_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU));
        assert_right(&system, system_solve(&system, solver, plainly), along_the_rod, NULL);
        kiln_read(k, values, after, size);
        assert_memory_equal(after, rows, size);
    }
}

/* Powers of two within 2^±span, each for `run` elements in a row. */
static double *random_units(size_t n, size_t run, size_t span, uint64_t *seed)
{
    double *units = numbers(n);
    for (size_t i = 0; i < n; i++)
        units[i] =
            i % run ? units[i - 1] : ldexp(1, (int)random_below(seed, 2 * span + 1) - (int)span);
    return units;
}

enum scaled {
    ROWS,
    COLUMNS,
    BOTH_ALIKE,
    BOTH_OPPOSITE,
    BOTH_APART
};

static void check_random_units(kiln_type type, enum scaled scaled, size_t run, uint64_t *seed)
{
    struct system system = system_grid(type, 6, 4);
    size_t n = system.n, span = type == KILN_DOUBLE ? 80 : 25;
    const double *wanted = system_plant_answer(&system);
    double *rows = random_units(n, run, scaled == COLUMNS ? 0 : span, seed);
    double *unknowns = random_units(n, run, scaled == ROWS ? 0 : span, seed);
    for (size_t i = 0; i < n && (scaled == BOTH_ALIKE || scaled == BOTH_OPPOSITE); i++)
        unknowns[i] = scaled == BOTH_ALIKE ? rows[i] : 1 / rows[i];
    change_units(&system, rows, unknowns);
    assert_right(&system, system_solve_by(&system, KILN_METHOD_JACOBI, plainly), wanted, unknowns);
    assert_right(&system, system_solve_by(&system, KILN_METHOD_BICGSTAB, plainly), wanted,
                 unknowns);
    assert_right(&system, system_solve_by(&system, KILN_METHOD_GMRES, plainly), wanted, unknowns);
    assert_right(&system, system_solve_by(&system, KILN_METHOD_AUTO, plainly), wanted, unknowns);
    struct answer answer = system_iterate(&system, plainly);
    assert_right(&system, answer, wanted, unknowns);
    if (scaled == BOTH_ALIKE)
        assert_string_equal(answer.solution.method_name, "cg");
}

static void random_units_of_rows_and_unknowns_give_the_same_answer(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t round = 0; round < 12; round++)
        for (enum scaled scaled = ROWS; scaled <= BOTH_APART; scaled++)
            check_random_units(types[round % 2], scaled, round / 2 % 2 ? 12 : 1, &seed);
}

/* The first half of the rows is easy. The second is a rod, which the first may drive. */
static struct system two_parts(kiln_type type, size_t half, double coupling)
{
    size_t n = 2 * half;
    double *rows = numbers(n * n);
    for (size_t i = 0; i < n; i++) {
        rows[i * n + i] = i < half ? 8 : 2;
        if (i != 0 && i != half)
            rows[i * n + i - 1] = rows[(i - 1) * n + i] = -1;
        if (i >= half)
            rows[i * n + i - half] = coupling;
    }
    return system_of(type, n, rows, numbers(n));
}

/* Its rows and its unknowns are both small, so that nothing in the matrix shows it. */
static void small_part_of_a_system_is_solved_too(void **state)
{
    (void)state;
    for (size_t i = 0; i < 8; i++) {
        struct system system = two_parts(types[i % 2], 12, i / 2 % 2 ? 0.25 : 0);
        const double *wanted = system_plant_answer(&system);
        double *rows = numbers(system.n), *unknowns = numbers(system.n);
        for (size_t row = 0; row < system.n; row++) {
            rows[row] = row < 12 ? 1 : i < 4 ? 0x1p-25 : 0x1p-65;
            unknowns[row] = 1 / rows[row];
        }
        change_units(&system, rows, unknowns);
        assert_right(&system, system_iterate(&system, plainly), wanted, unknowns);
        assert_right(&system, system_solve_by(&system, KILN_METHOD_JACOBI, plainly), wanted,
                     unknowns);
    }
}

/* Here b is zero in the small part, which only the large unknowns drive, at one end. */
static void small_part_that_the_rest_drives_is_solved_too(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        double unit = i < 2 ? 0x1p-17 : 0x1p-60;
        double *rows = numbers((size_t)13 * 13), *b = numbers(13);
        double wanted[13], units[13];
        for (size_t row = 0; row < 13; row++) {
            rows[row * 13 + row] = 2;
            if (row > 1)
                rows[row * 13 + row - 1] = rows[(row - 1) * 13 + row] = -1;
            wanted[row] = 13 - (double)row;
            units[row] = row ? 1 / unit : 1;
        }
        rows[13] = -unit;
        b[0] = 26;
        struct system system = system_of(types[i % 2], 13, rows, b);
        assert_right(&system, system_iterate(&system, plainly), wanted, units);
        assert_right(&system, system_solve_by(&system, KILN_METHOD_JACOBI, plainly), wanted, units);
    }
}

/* Reaching the far corner at all would take 58 iterations. */
static void solution_that_fades_away_is_not_followed_to_its_end(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 30, 8);
    system.b = numbers(system.n);
    system.b[0] = 1;
    struct answer answer = system_solve_by(&system, KILN_METHOD_CG, plainly);
    assert_right(&system, answer, system_jacobi(&system, 1, 60), NULL);
    assert_in_range(answer.solution.iterations, 1, 20);
}

/* The bell's edge is at 1e-73. */
static void source_that_fades_away_is_not_followed_either(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 30, 8);
    for (size_t row = 0; row < 30; row++)
        for (size_t column = 0; column < 30; column++)
            system.b[row * 30 + column] = exp(-(double)(row * row + column * column) / 10);
    struct answer answer = system_solve_by(&system, KILN_METHOD_CG, plainly);
    assert_right(&system, answer, system_jacobi(&system, 1, 60), NULL);
    assert_in_range(answer.solution.iterations, 1, 16);
}

/* One row is so large that its rounding alone is more than b. */
static void plain_residual_is_still_required(void **state)
{
    (void)state;
    struct system system = system_of(KILN_FLOAT, 2, VALUES(3, -1, -7e20, 11e20), VALUES(1, 0));
    struct answer answer = system_iterate(&system, plainly);
    assert_outcome(answer, "out-of-reach", "scale them down");
    assert_true(fabs(answer.x[0] - 11.0 / 26) < 1e-6 && fabs(answer.x[1] - 7.0 / 26) < 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(penalty_rows_do_not_hide_the_others),
        GROUP_TEST(penalty_on_an_unknown_in_other_units_does_not_either),
        GROUP_TEST(guess_that_only_fits_the_penalty_rows_is_no_answer),
        GROUP_TEST(dense_matrix_in_a_buffer_is_scaled_and_left_unchanged),
        GROUP_TEST(random_units_of_rows_and_unknowns_give_the_same_answer),
        GROUP_TEST(small_part_of_a_system_is_solved_too),
        GROUP_TEST(small_part_that_the_rest_drives_is_solved_too),
        GROUP_TEST(solution_that_fades_away_is_not_followed_to_its_end),
        GROUP_TEST(source_that_fades_away_is_not_followed_either),
        GROUP_TEST(plain_residual_is_still_required),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
