/* When the default method goes direct, and when it does not. */
#include "solve/systems.h"

#include <math.h>

static const kiln_solve_options plainly;

static struct answer assert_solved_by(struct system system, const char *method, const char *reason)
{
    const double *x = system_plant_answer(&system);
    struct answer answer = SOLVE(system, AUTO, );
    assert_outcome(answer, "converged", "converged");
    assert_string_equal(answer.solution.method_name, method);
    assert_contains(answer.solution.method_reason, reason);
    assert_true(largest_difference(answer.x, x, system.n) < 1e-3);
    return answer;
}

static void systems_that_no_iteration_solves_go_direct(void **state)
{
    (void)state;
    uint64_t seed = 1;
    assert_solved_by(system_of(KILN_DOUBLE, 2, VALUES(0, 1, 1, 0), VALUES(0, 0)), "direct",
                     "the diagonal has a zero");
    assert_solved_by(system_full(KILN_FLOAT, 30, &seed), "direct", "cheap");
    for (size_t n = 3; n < 400; n *= 3)
        assert_solved_by(system_full(KILN_DOUBLE, n, &seed), "direct", "cheap");
    assert_solved_by(system_grid(KILN_DOUBLE, 80, 2.7), "direct", "cheap");
}

static void easy_systems_are_iterated(void **state)
{
    (void)state;
    assert_solved_by(system_grid(KILN_DOUBLE, 12, 4), "direct", "cheap");
    assert_solved_by(system_grid(KILN_DOUBLE, 12, 4.1), "cg", "symmetric");
    struct answer answer = assert_solved_by(system_grid(KILN_DOUBLE, 80, 4), "cg", "symmetric");
    assert_true(isnan(answer.solution.error_bound));
}

static void add_to_diagonal(struct system *system, size_t row, double value)
{
    for (size_t i = system->starts[row]; i < system->starts[row + 1]; i++)
        system->values[i] += system->columns[i] == row ? value : 0;
}

static void assert_only_iteration_is_fooled(struct system system)
{
    const double *x = system_plant_answer(&system);
    struct answer answer = system_iterate(&system, plainly);
    assert_true(answer.solution.converged && largest_difference(answer.x, x, system.n) > 0.1);
    assert_solved_by(system, "direct", "cheap");
}

static void small_residual_does_not_hide_a_large_error(void **state)
{
    (void)state;
    struct system barely_held = system_floating_grid(KILN_DOUBLE, 81, 0);
    for (size_t row = 0; row < barely_held.n; row++)
        add_to_diagonal(&barely_held, row, 1e-10);
    assert_only_iteration_is_fooled(barely_held);

    /* Two neighbours are tied to each other far more strongly than to the rest. */
    struct system island = system_grid(KILN_DOUBLE, 81, 4);
    for (size_t row = 3000; row <= 3001; row++)
        for (size_t i = island.starts[row]; i < island.starts[row + 1]; i++)
            if (island.columns[i] == 3000 || island.columns[i] == 3001)
                island.values[i] += island.columns[i] == row ? 1e11 : -1e11;
    assert_solved_by(island, "direct", "cheap");
}

/* Cuts a square grid below its middle row, but for one link. Only that holds the lower part. */
static void hang_lower_half(struct system *system, size_t side, double link)
{
    size_t first = side / 2 * side;
    for (size_t row = first - side; row < system->n; row++) {
        double total = 0;
        for (size_t i = system->starts[row]; i < system->starts[row + 1]; i++) {
            if ((row < first) != (system->columns[i] < first))
                system->values[i] = row % side ? 0 : -link;
            total += system->values[i];
        }
        add_to_diagonal(system, row, -total);
    }
}

static void weak_link_does_not_hide_a_large_error(void **state)
{
    (void)state;
    const struct {
        kiln_type type;
        double link;
    } cases[] = {
        {KILN_DOUBLE, 1e-4}, {KILN_DOUBLE, 1e-5}, {KILN_DOUBLE, 1e-7}, {KILN_FLOAT, 0x1p-7}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct system system = system_grid(cases[i].type, 80, 4);
        hang_lower_half(&system, 80, cases[i].link);
        const double *x = system_plant_answer(&system);
        assert_true(i == 0 ||
                    largest_difference(system_iterate(&system, plainly).x, x, system.n) > 0.1);
        struct answer chosen = SOLVE(system, AUTO, ), iterated = SOLVE(system, CG, );
        assert_true(chosen.solution.converged && largest_difference(chosen.x, x, system.n) < 1e-3);
        assert_true(iterated.solution.converged &&
                    largest_difference(iterated.x, x, system.n) < 0.01);
    }
}

static void factors_that_still_find_x_are_used_however_nearly_singular(void **state)
{
    (void)state;
    struct system system = system_floating_grid(KILN_DOUBLE, 30, 0);
    add_to_diagonal(&system, 0, 0x1p-37);
    const double *x = system_plant_answer(&system);
    kiln_solver *solver = system_solver(&system, (kiln_solver_options){0});
    for (int again = 0; again < 2; again++) {
        struct answer answer = system_solve(&system, solver, plainly);
        assert_outcome(answer, "converged", "singular");
        assert_true(largest_difference(answer.x, x, system.n) < 0.05);
    }
}

/* Too long to be cheap at first sight. With the diagonal, CG needs an iteration for each row. */
static struct system rod(size_t n)
{
    struct system system = system_grid(KILN_DOUBLE, (size_t)sqrt((double)n), 2);
    uint32_t count = 0;
    for (uint32_t row = 0; row < system.n; system.starts[++row] = count)
        for (uint32_t column = row ? row - 1 : 0; column <= row + 1 && column < system.n;
             column++) {
            system.columns[count] = column;
            system.values[count++] = column == row ? 2 : -1;
        }
    return system;
}

static bool count_call(size_t iteration, double residual, void *user_data)
{
    (void)residual;
    assert_int_equal(iteration, (*(size_t *)user_data)++);
    return true;
}

static void slow_iteration_gives_way_at_the_same_point_each_time(void **state)
{
    (void)state;
    struct system system = rod(10000);
    struct answer first = assert_solved_by(system, "direct", "too slowly");
    assert_in_range(first.solution.iterations, 101, 4000);

    system_plant_answer(&system);
    size_t calls = 0;
    kiln_solver *solver = system_solver(&system, (kiln_solver_options){0});
    struct answer again = system_solve(
        &system, solver, (kiln_solve_options){.progress = count_call, .user_data = &calls});
    assert_int_equal(again.solution.iterations, first.solution.iterations);
    assert_int_equal(calls, first.solution.iterations + 1);

    calls = 0;
    again = system_solve(&system, solver,
                         (kiln_solve_options){.progress = count_call, .user_data = &calls});
    assert_int_equal(again.solution.iterations, 0);
    assert_int_equal(calls, 1);
    assert_memory_equal(again.x, first.x, system.n * sizeof *first.x);
}

static void low_limit_or_a_preconditioner_asks_for_an_iteration(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 12, 4);
    assert_outcome(SOLVE(system, AUTO, .max_iterations = 3), "iteration-limit", "after 3");
    assert_string_equal(system_iterate(&system, plainly).solution.method_name, "cg");
}

static void singular_system_is_solved_if_it_can_be_and_named_either_way(void **state)
{
    (void)state;
    for (kiln_type type = KILN_FLOAT; type <= KILN_DOUBLE; type++) {
        struct system system = system_floating_grid(type, 12, 0);
        kiln_solver *solver = system_solver(&system, (kiln_solver_options){0});
        struct answer iterated = system_iterate(&system, plainly);
        for (int round = 0; round < 2; round++) {
            struct answer answer = system_solve(&system, solver, plainly);
            assert_outcome(answer, "converged", "the matrix is singular");
            assert_true(answer.solution.is_singular);
            assert_memory_equal(answer.x, iterated.x, system.n * sizeof *answer.x);
        }
        system = system_floating_grid(type, 12, 3);
        assert_outcome(system_solve(&system, solver, plainly), "singular", "no x was found");
    }
    struct system empty_row = system_of(KILN_DOUBLE, 2, VALUES(1, 1, 0, 0), VALUES(1, 0));
    assert_outcome(SOLVE(empty_row, AUTO, ), "singular", "row 2 is empty");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(systems_that_no_iteration_solves_go_direct),
        GROUP_TEST(easy_systems_are_iterated),
        GROUP_TEST(small_residual_does_not_hide_a_large_error),
        GROUP_TEST(weak_link_does_not_hide_a_large_error),
        GROUP_TEST(factors_that_still_find_x_are_used_however_nearly_singular),
        GROUP_TEST(slow_iteration_gives_way_at_the_same_point_each_time),
        GROUP_TEST(low_limit_or_a_preconditioner_asks_for_an_iteration),
        GROUP_TEST(singular_system_is_solved_if_it_can_be_and_named_either_way),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
