/* Several right-hand sides in one call. */
#include "solve/systems.h"

#include <math.h>

enum {
    COUNT = 3
};

/* The second is zero. */
static double *three_vectors(const struct system *system)
{
    size_t n = system->n;
    double *b = numbers(COUNT * n);
    for (size_t i = 0; i < n; i++) {
        b[i] = system->b[i];
        b[2 * n + i] = (double)(i % 5);
    }
    return b;
}

static void check_like_single_solves(kiln_type type, kiln_method method, bool in_buffers)
{
    struct system system = system_grid(type, 7, 4);
    size_t n = system.n, size = COUNT * n * kiln_type_size(type);
    double *b = three_vectors(&system);
    void *given = numbers_as(type, b, COUNT * n), *x = numbers(COUNT * n);
    cl_mem both = kiln_buffer_from(k, type, 0, COUNT * n, given);
    const kiln_solution *worst = kiln_solve(
        k, system_solver(&system, (kiln_solver_options){.method = method}),
        in_buffers ? KILN_SOLVE_OPTIONS(.b_buffer = both, .x_buffer = both, .vector_count = COUNT)
                   : KILN_SOLVE_OPTIONS(.b = given, .x = x, .vector_count = COUNT));
    if (in_buffers)
        kiln_read(k, both, x, size);
    assert_fine(k);
    assert_ptr_equal(worst->each[worst->vector], worst);
    assert_null(worst->each[COUNT]);
    for (size_t i = 0; i < COUNT; i++) {
        system.b = b + i * n;
        struct answer single = system_solve_by(&system, method, (kiln_solve_options){0});
        assert_memory_equal(numbers_from(type, x, COUNT * n) + i * n, single.x, n * sizeof *b);
        assert_string_equal(worst->each[i]->message, text_of("right-hand side %zu of 3: %s", i + 1,
                                                             single.solution.message));
        assert_true(worst->each[i]->residual <= worst->residual);
    }
}

static void each_gets_what_it_would_alone(void **state)
{
    (void)state;
    for (size_t i = 0; i < 8; i++)
        check_like_single_solves(i % 2 ? KILN_FLOAT : KILN_DOUBLE,
                                 i / 2 % 2 ? KILN_METHOD_CG : KILN_METHOD_AUTO, i / 4);
}

static void one_that_fails_is_returned_and_spoils_no_other(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 7, 4);
    size_t n = system.n;
    double *b = three_vectors(&system), *x = numbers(COUNT * n);
    b[n + 4] = NAN;
    x[n] = UNTOUCHED;
    for (kiln_method method = KILN_METHOD_AUTO; method <= KILN_METHOD_CG; method++) {
        const kiln_solution *worst =
            kiln_solve(k, system_solver(&system, (kiln_solver_options){.method = method}),
                       KILN_SOLVE_OPTIONS(.b = b, .x = x, .vector_count = COUNT));
        assert_int_equal(worst->vector, 1);
        assert_int_equal(worst->row, 4);
        assert_true(!worst->converged && x[n] == UNTOUCHED);
        assert_true(worst->each[0]->converged && worst->each[2]->converged);
    }
}

static bool cancel(size_t iteration, double residual, void *user_data)
{
    (void)iteration;
    (void)residual;
    ++*(size_t *)user_data;
    return false;
}

static void cancelling_leaves_later_ones_at_their_guess(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 7, 4);
    size_t n = system.n, calls = 0;
    double *b = three_vectors(&system), *x = numbers(COUNT * n);
    const kiln_solution *worst =
        kiln_solve(k, system_solver(&system, (kiln_solver_options){.method = KILN_METHOD_CG}),
                   KILN_SOLVE_OPTIONS(.b = b, .x = x, .guess = b, .vector_count = COUNT,
                                      .progress = cancel, .user_data = &calls));
    assert_int_equal(calls, 1);
    assert_int_equal(worst->each[2]->outcome, KILN_SOLVE_CANCELLED);
    assert_memory_equal(x, b, COUNT * n * sizeof *x);
}

static void vectors_that_are_not_there_are_refused(void **state)
{
    (void)state;
    double x[2];
    kiln_solver *solver =
        kiln_solver_create(k, KILN_SOLVER_OPTIONS(.type = KILN_DOUBLE, .n = 1,
                                                  .values = VALUES(2, 4), .augmented = true));
    assert_null(kiln_solve(k, solver, KILN_SOLVE_OPTIONS(.x = x, .vector_count = 2)));
    assert_failed(k, CL_INVALID_VALUE, "b is missing");
    assert_null(kiln_solve(
        k, solver,
        KILN_SOLVE_OPTIONS(.b_buffer = kiln_zeros(k, KILN_DOUBLE, 1), .x = x, .vector_count = 2)));
    assert_failed(k, CL_INVALID_VALUE, "b has 1 elements, but 2");
    assert_null(
        kiln_solve(k, solver, KILN_SOLVE_OPTIONS(.b = x, .x = x, .vector_count = SIZE_MAX)));
    assert_failed(k, CL_INVALID_VALUE, "no memory can hold");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(each_gets_what_it_would_alone),
        GROUP_TEST(one_that_fails_is_returned_and_spoils_no_other),
        GROUP_TEST(cancelling_leaves_later_ones_at_their_guess),
        GROUP_TEST(vectors_that_are_not_there_are_refused),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
