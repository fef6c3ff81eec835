/* Using a solver: again, with a callback, and wrongly. */
#include "solve/systems.h"

#include <math.h>

#define EACH_METHOD(method)                                                                        \
    for (kiln_method method = KILN_METHOD_JACOBI; (method) <= KILN_METHOD_GMRES; (method)++)

static const kiln_solve_options plainly;

static void assert_same(struct answer got, struct answer wanted, size_t n)
{
    assert_string_equal(got.solution.message, wanted.solution.message);
    assert_memory_equal(got.x, wanted.x, n * sizeof *got.x);
}

struct watch {
    size_t calls, cancel_at;
    bool is_out_of_order;
    double first[8], last;
};

static bool watch_progress(size_t iteration, double residual, void *user_data)
{
    struct watch *watch = user_data;
    watch->is_out_of_order |= iteration != watch->calls++;
    if (iteration < COUNT_OF(watch->first))
        watch->first[iteration] = residual;
    watch->last = residual;
    return iteration != watch->cancel_at;
}

static struct answer solve_watched(const struct system *system, kiln_solver *solver,
                                   struct watch *watch)
{
    struct answer answer = system_solve(
        system, solver, (kiln_solve_options){.progress = watch_progress, .user_data = watch});
    assert_false(watch->is_out_of_order);
    return answer;
}

/* Jacobi needs more iterations here than the device's history holds. */
static void callback_gets_every_iteration_in_order_and_changes_nothing(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 20, 4);
    EACH_METHOD(method)
    {
        kiln_solver *solver = system_solver(&system, (kiln_solver_options){.method = method});
        struct watch watch = {.cancel_at = SIZE_MAX};
        struct answer answer = solve_watched(&system, solver, &watch);
        assert_int_equal(watch.calls, answer.solution.iterations + 1);
        assert_true(fabs(watch.last / answer.solution.residual - 1) < 1e-3);
        assert_same(system_solve(&system, solver, plainly), answer, system.n);
        for (size_t i = 1; i < COUNT_OF(watch.first); i++) {
            answer = system_solve(&system, solver, (kiln_solve_options){.max_iterations = i});
            assert_true(fabs(watch.first[i] - answer.solution.residual) < 1e-12);
        }
        assert_true(fabs(watch.first[0] - 1) < 1e-12);
    }
    struct watch watch = {.cancel_at = SIZE_MAX};
    kiln_solver *settling = system_solver(&system, (kiln_solver_options){.stop_on_change = true});
    size_t iterations = solve_watched(&system, settling, &watch).solution.iterations;
    assert_int_equal(watch.calls, iterations + 1);
}

static void cancelled_solve_leaves_an_iterate_to_go_on_from(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 20, 4);
    EACH_METHOD(method)
    {
        kiln_solver *solver = system_solver(&system, (kiln_solver_options){.method = method});
        struct watch watch = {.cancel_at = 0};
        assert_outcome(solve_watched(&system, solver, &watch), "cancelled", "after 0 iterations");
        watch = (struct watch){.cancel_at = 10};
        struct answer answer = solve_watched(&system, solver, &watch);
        assert_outcome(answer, "cancelled", "cancelled after");
        assert_int_equal(watch.calls, 11);
        struct answer limited = system_solve(
            &system, solver, (kiln_solve_options){.max_iterations = answer.solution.iterations});
        assert_memory_equal(answer.x, limited.x, system.n * sizeof *answer.x);
        assert_outcome(system_solve(&system, solver, (kiln_solve_options){.guess = answer.x}),
                       "converged", "after");
    }
}

static void used_solver_answers_like_a_new_one(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 9, 4), other = system_grid(KILN_DOUBLE, 9, 4);
    double *wild = numbers(system.n);
    EACH_METHOD(method)
    {
        kiln_solver *solver = system_solver(&system, (kiln_solver_options){.method = method});
        struct answer first = system_solve(&system, solver, plainly);
        const double upsets[] = {1e9, 1e308, INFINITY, NAN};
        for (size_t i = 0; i < COUNT_OF(upsets); i++) {
            other.b[80] = wild[80] = upsets[i];
            assert_int_equal(system_solve(&other, solver, plainly).solution.converged, i < 2);
            assert_same(system_solve(&system, solver, plainly), first, system.n);
            struct answer guessed =
                system_solve(&system, solver, (kiln_solve_options){.guess = wild});
            assert_int_equal(guessed.solution.converged, i == 0);
            assert_same(system_solve(&system, solver, plainly), first, system.n);
        }
    }
}

static void one_buffer_can_be_guess_and_result(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 9, 4);
    kiln_solver *solver = system_solver(&system, (kiln_solver_options){.method = KILN_METHOD_CG});
    cl_mem x = kiln_zeros(k, KILN_DOUBLE, system.n);
    const kiln_solve_options *options =
        KILN_SOLVE_OPTIONS(.b = system.b, .x_buffer = x, .guess_buffer = x);
    assert_true(kiln_solve(k, solver, options)->iterations > 10);
    assert_contains(kiln_solve(k, solver, options)->message, "converged after 0 iterations");
}

static void matrix_may_be_dropped_once_the_solver_has_it(void **state)
{
    (void)state;
    double values[] = {2, 4}, b[] = {2, 2}, x[2];
    const uint32_t starts[] = {0, 1, 2};
    cl_mem columns = kiln_array(k, starts, 2);
    kiln_solver *solver =
        kiln_solver_create(k, KILN_SOLVER_OPTIONS(.type = KILN_DOUBLE, .n = 2, .values = values,
                                                  .row_starts = starts, .columns_buffer = columns));
    kiln_release(k, columns);
    values[0] = values[1] = NAN;
    kiln_solve(k, solver, KILN_SOLVE_OPTIONS(.b = b, .x = x));
    assert_true(x[0] == 1 && x[1] == 0.5);
}

static void solver_follows_its_matrix(void **state)
{
    (void)state;
    const double definite[] = {2, 1, 1, 2}, skewed[] = {4, 2, -3, 4}, b[] = {6, 1};
    double x[2];
    kiln_matrix *matrix = kiln_matrix_create(
        k, KILN_MATRIX_OPTIONS(.row_count = 2, .values_array = KILN_INPUT(definite)));
    kiln_solver *solver = kiln_solver_create(k, KILN_SOLVER_OPTIONS(.matrix = matrix));
    const kiln_solve_options *options = KILN_SOLVE_OPTIONS(.b = b, .x = x);
    assert_true(kiln_solve(k, solver, options)->converged);
    assert_true(fabs(x[0] - 11.0 / 3) < 1e-7 && fabs(x[1] + 4.0 / 3) < 1e-7);
    kiln_matrix_set_values(k, matrix, KILN_VALUES_OPTIONS(.values_array = KILN_INPUT(skewed)));
    assert_true(kiln_solve(k, solver, options)->converged);
    assert_true(fabs(x[0] - 1) < 1e-7 && fabs(x[1] - 1) < 1e-7);

    assert_null(kiln_solver_create(k, KILN_SOLVER_OPTIONS(.matrix = matrix, .values = b)));
    assert_failed(k, CL_INVALID_VALUE, "either matrix or");
    assert_null(kiln_solver_create(k, KILN_SOLVER_OPTIONS(.matrix = matrix, .n = 3)));
    assert_failed(k, CL_INVALID_VALUE, "which are double and 2");

    /* The next matrix may well get the same address. */
    kiln_release(k, matrix);
    matrix = kiln_matrix_create(
        k, KILN_MATRIX_OPTIONS(.row_count = 1, .column_count = 2, .values_array = KILN_INPUT(b)));
    assert_null(kiln_solve(k, solver, options));
    assert_failed(k, CL_INVALID_VALUE, "matrix has been released");
    assert_null(kiln_solver_create(k, KILN_SOLVER_OPTIONS(.matrix = matrix)));
    assert_failed(k, CL_INVALID_VALUE, "is 1 by 2, but must be square");
}

static void host_does_not_wait_in_each_iteration(void **state)
{
    (void)state;
    struct system system = system_grid(KILN_DOUBLE, 40, 4);
    EACH_METHOD(method)
    {
        kiln_solver *solver = system_solver(&system, (kiln_solver_options){.method = method});
        kiln_profile_reset(k);
        struct answer answer =
            system_solve(&system, solver, (kiln_solve_options){.max_iterations = 80});
        assert_int_equal(answer.solution.iterations, 80);
        uint64_t transfers = 0;
        for (const kiln_profile_row *const *row = kiln_profile(k); *row; row++)
            transfers += (*row)->is_kernel ? 0 : (*row)->count;
        /* A dozen around the iterations, one for each batch of eight or more, and some for each of
         * GMRES's two restarts. */
        assert_in_range(transfers, 3, 16 + 80 / 8 + (method == KILN_METHOD_GMRES ? 2 * 6 : 0));
    }
}

static const double two[] = {2, 1, 1, 2, 0, 0};
static const uint32_t two_starts[] = {0, 2, 4}, two_columns[] = {0, 1, 0, 1};
#define DENSE .type = KILN_DOUBLE, .n = 2, .values = two
#define INDICES(...) ((const uint32_t[]){__VA_ARGS__})

static void assert_not_created(cl_int code, const char *part, const kiln_solver_options *options)
{
    assert_null(kiln_solver_create(k, options));
    assert_contains(kiln_error(k), "kiln_solver_create");
    assert_failed(k, code, part);
}
#define assert_invalid(part, ...)                                                                  \
    assert_not_created(CL_INVALID_VALUE, part, KILN_SOLVER_OPTIONS(__VA_ARGS__))

static void wrong_options_are_refused(void **state)
{
    (void)state;
    assert_not_created(CL_INVALID_VALUE, "the type must be", NULL);
    assert_invalid("KILN_FLOAT or KILN_DOUBLE", .type = KILN_INT, .n = 2, .values = two);
    assert_invalid("has 0 rows", .type = KILN_FLOAT, .values = two);
    assert_invalid("has 2147483648 rows", .type = KILN_FLOAT, .n = 1u << 31, .values = two);
    assert_invalid("9 is no method", DENSE, .method = (kiln_method)9);
    assert_invalid("9 is no preconditioner", DENSE, .preconditioner = (kiln_preconditioner)9);
    assert_invalid("always the diagonal", DENSE, .damping = 0.5,
                   .preconditioner = KILN_PRECONDITIONER_NONE);
    assert_invalid("has no preconditioner", DENSE, .method = KILN_METHOD_DIRECT,
                   .preconditioner = KILN_PRECONDITIONER_DIAGONAL);
    assert_invalid("the damping is 2,", DENSE, .damping = 2);
    assert_invalid("the damping is -1,", DENSE, .damping = -1);
    assert_invalid("the damping is nan", DENSE, .damping = NAN);
    assert_invalid("for Jacobi only", DENSE, .damping = 0.5, .method = KILN_METHOD_CG);
    assert_invalid("for Jacobi only", DENSE, .stop_on_change = true,
                   .method = KILN_METHOD_BICGSTAB);
    assert_invalid("tuned_for must be", DENSE, .tuned_for = CL_DEVICE_TYPE_ALL);
}

static void matrix_that_does_not_fit_together_is_refused(void **state)
{
    (void)state;
    cl_mem three = kiln_zeros(k, KILN_DOUBLE, 3);
    const int negative[] = {0, 1, -1, 1};
    assert_invalid("give either values_array or values_buffer", .type = KILN_DOUBLE, .n = 2);
    assert_invalid("not both", DENSE, .values_buffer = three);
    assert_invalid("has 3 elements, but 4 are needed", .type = KILN_DOUBLE, .n = 2,
                   .values_buffer = three);
    assert_invalid("holds double, not float", .type = KILN_FLOAT, .n = 1, .values_buffer = three);
    assert_invalid("the pitch is 2, but a row has 3", DENSE, .pitch = 2, .augmented = true);
    assert_invalid("give either columns or", DENSE, .row_starts = two_starts);
    assert_invalid("give either row_starts or", DENSE, .columns = two_columns);
    assert_invalid("dense matrices only", DENSE, .row_starts = two_starts, .columns = two_columns,
                   .pitch = 2);
    assert_invalid("row_starts[0] is 1", DENSE, .row_starts = INDICES(1, 3, 5),
                   .columns = two_columns);
    assert_invalid("row_starts[2] is less", DENSE, .row_starts = INDICES(0, 2, 1),
                   .columns = two_columns);
    assert_invalid("has 4294967295 entries", DENSE, .row_starts = INDICES(0, 2, UINT32_MAX),
                   .columns = two_columns);
    assert_invalid("row_starts[0] on has a column that is not 0 to 1", DENSE,
                   .row_starts = two_starts, .columns = INDICES(0, 2, 0, 1));
    assert_invalid("row_starts[1] on has a column", DENSE, .row_starts = two_starts,
                   .columns_buffer = kiln_array(k, negative, 4));
    assert_invalid("columns_buffer has 3 elements", DENSE, .row_starts = two_starts,
                   .columns_buffer = kiln_array(k, negative, 3));
}

static void matrix_too_large_for_the_device_is_refused_unread(void **state)
{
    (void)state;
    assert_not_created(CL_MEM_OBJECT_ALLOCATION_FAILURE, "try f32, or a device with more memory",
                       KILN_SOLVER_OPTIONS(.type = KILN_DOUBLE, .n = 3000000, .values = two));
}

static void assert_not_solved(kiln_solver *solver, const char *part,
                              const kiln_solve_options *options)
{
    assert_null(kiln_solve(k, solver, options));
    assert_failed(k, CL_INVALID_VALUE, part);
}

static void wrong_vectors_are_refused_and_the_solver_lives_on(void **state)
{
    (void)state;
    double x[2] = {0};
    kiln_solver *solver = kiln_solver_create(
        k, KILN_SOLVER_OPTIONS(DENSE, .row_starts = two_starts, .columns = two_columns));
    cl_mem one = kiln_zeros(k, KILN_DOUBLE, 1), floats = kiln_zeros(k, KILN_FLOAT, 4);
    assert_not_solved(solver, "b is missing", NULL);
    assert_not_solved(solver, "x is missing", KILN_SOLVE_OPTIONS(.b = two));
    assert_not_solved(solver, "have 3 elements, but the matrix has 2 rows",
                      KILN_SOLVE_OPTIONS(.b = two, .x = x, .count = 3));
    assert_not_solved(solver, "b is given both",
                      KILN_SOLVE_OPTIONS(.b = two, .b_buffer = one, .x = x));
    assert_not_solved(solver, "x has 1 elements, but 2",
                      KILN_SOLVE_OPTIONS(.b = two, .x_buffer = one));
    assert_not_solved(solver, "the guess holds float",
                      KILN_SOLVE_OPTIONS(.b = two, .x = x, .guess_buffer = floats));
    assert_not_solved(solver, "the tolerance is -1",
                      KILN_SOLVE_OPTIONS(.b = two, .x = x, .tolerance = -1));
    assert_not_solved(solver, "the tolerance is nan",
                      KILN_SOLVE_OPTIONS(.b = two, .x = x, .tolerance = NAN));
    assert_true(kiln_solve(k, solver, KILN_SOLVE_OPTIONS(.b = two, .x = x, .count = 2))->converged);
    kiln_release(k, solver);
    assert_not_solved(solver, "none of this kiln's", KILN_SOLVE_OPTIONS(.b = two, .x = x));
}

static void host_arrays_of_another_type_are_refused(void **state)
{
    (void)state;
    const double rows[2][2] = {{2, 1}, {1, 2}}, b[] = {4, 5};
    double x[2] = {0};
    float floats[4] = {0};
    int64_t wholes[2] = {0};
    assert_invalid("values_array points to float, but the type is double", .type = KILN_DOUBLE,
                   .n = 2, .values_array = KILN_INPUT(floats));
    assert_invalid("values_array points to double, but the type is float", .type = KILN_FLOAT,
                   .n = 2, .values_array = KILN_INPUT(rows));
    assert_invalid("either values or values_array", DENSE, .values_array = KILN_INPUT(rows));
    kiln_solver *solver = kiln_solver_create(
        k, KILN_SOLVER_OPTIONS(.type = KILN_DOUBLE, .n = 2, .row_starts = two_starts,
                               .columns = two_columns, .values_array = KILN_INPUT(rows)));
    assert_not_solved(solver, "b_array points to float",
                      KILN_SOLVE_OPTIONS(.x = x, .b_array = KILN_INPUT(floats)));
    assert_not_solved(solver, "x_array points to float",
                      KILN_SOLVE_OPTIONS(.b = b, .x_array = KILN_OUTPUT(floats)));
    assert_not_solved(solver, "guess_array points to long",
                      KILN_SOLVE_OPTIONS(.b = b, .x = x, .guess_array = KILN_INPUT(wholes)));
    assert_not_solved(solver, "either x or x_array",
                      KILN_SOLVE_OPTIONS(.b = b, .x = x, .x_array = KILN_OUTPUT(x)));
    const kiln_solve_options *options =
        KILN_SOLVE_OPTIONS(.b_array = KILN_INPUT((const void *)b), .x_array = KILN_OUTPUT(x),
                           .guess_array = KILN_INPUT(x));
    assert_int_equal(kiln_solve(k, solver, options)->iterations, 2);
    assert_true(fabs(x[0] - 1) < 1e-12 && fabs(x[1] - 2) < 1e-12);
    assert_int_equal(kiln_solve(k, solver, options)->iterations, 0);
}

static void strangers_and_unordered_queues_are_refused(void **state)
{
    (void)state;
    double x[2];
    const kiln_solver_options *options =
        KILN_SOLVER_OPTIONS(DENSE, .row_starts = two_starts, .columns = two_columns);
    kiln_solver *solver = kiln_solver_create(k, options);
    kiln *other = kiln_open(NULL);
    assert_null(kiln_solve(
        k, solver, KILN_SOLVE_OPTIONS(.b_buffer = kiln_zeros(other, KILN_DOUBLE, 2), .x = x)));
    assert_failed(k, CL_INVALID_CONTEXT, "b belongs to another context");
    assert_null(kiln_solve(other, solver, KILN_SOLVE_OPTIONS(.b = two, .x = x)));
    assert_failed(other, CL_INVALID_VALUE, "none of this kiln's");
    kiln_close(other);

    cl_command_queue usual = kiln_queue(k);
    kiln_queue_activate(k, kiln_queue_create(k, KILN_QUEUE_OPTIONS(.out_of_order = true)));
    assert_not_created(CL_INVALID_COMMAND_QUEUE, "must be in order", options);
    assert_null(kiln_solve(k, solver, KILN_SOLVE_OPTIONS(.b = two, .x = x)));
    assert_failed(k, CL_INVALID_COMMAND_QUEUE, "must be in order");
    kiln_queue_activate(k, usual);
}

static bool hides_double;

STAND_IN cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name,
                                size_t param_value_size, void *param_value,
                                size_t *param_value_size_ret)
{
    cl_int status = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                          param_value_size_ret);
    if (hides_double && param_name == CL_DEVICE_DOUBLE_FP_CONFIG && param_value)
        memset(param_value, 0, param_value_size);
    return status;
}

static void device_without_double_refuses_f64_and_solves_f32(void **state)
{
    (void)state;
    hides_double = true;
    kiln *narrow = kiln_open(NULL);
    hides_double = false;
    assert_null(kiln_solver_create(narrow, KILN_SOLVER_OPTIONS(DENSE)));
    assert_failed(narrow, CL_INVALID_OPERATION, "has no double precision; use f32");
    float values[] = {2, 1, 1, 2}, b[] = {4, 5}, x[2] = {0};
    kiln_solver *solver = kiln_solver_create(
        narrow, KILN_SOLVER_OPTIONS(.type = KILN_FLOAT, .n = 2, .values = values,
                                    .row_starts = two_starts, .columns = two_columns));
    kiln_solve(narrow, solver, KILN_SOLVE_OPTIONS(.b = b, .x = x));
    assert_fine(narrow);
    assert_true(fabsf(x[0] - 1) < 1e-4f && fabsf(x[1] - 2) < 1e-4f);
    kiln_close(narrow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(callback_gets_every_iteration_in_order_and_changes_nothing),
        GROUP_TEST(cancelled_solve_leaves_an_iterate_to_go_on_from),
        GROUP_TEST(used_solver_answers_like_a_new_one),
        GROUP_TEST(one_buffer_can_be_guess_and_result),
        GROUP_TEST(matrix_may_be_dropped_once_the_solver_has_it),
        GROUP_TEST(solver_follows_its_matrix),
        GROUP_TEST(host_does_not_wait_in_each_iteration),
        GROUP_TEST(wrong_options_are_refused),
        GROUP_TEST(matrix_that_does_not_fit_together_is_refused),
        GROUP_TEST(matrix_too_large_for_the_device_is_refused_unread),
        GROUP_TEST(wrong_vectors_are_refused_and_the_solver_lives_on),
        GROUP_TEST(host_arrays_of_another_type_are_refused),
        GROUP_TEST(strangers_and_unordered_queues_are_refused),
        GROUP_TEST(device_without_double_refuses_f64_and_solves_f32),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
