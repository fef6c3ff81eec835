/* Opening, adopting, closing, and sticky errors. */
#include "runtime/fixture.h"

#include <stdlib.h>

static void failed_open_explains_itself_through_straight_line_code(void **state)
{
    (void)state;
    float x[] = {1};
    kiln *none = kiln_open(KILN_OPTIONS(.device = "name=no such thing"));
    assert_null(none);
    cl_program program = kiln_program(none, answer_source, NULL);
    cl_mem buffer = kiln_array(none, x, 1);
    assert_int_equal(kiln_run(none, kiln_kernel(none, program, "answer"), kiln_1d(1), buffer),
                     CL_DEVICE_NOT_FOUND);
    kiln_read(none, buffer, x, sizeof x);
    kiln_filter *filter = kiln_filter_create(none, KILN_FILTER_OPTIONS(.preset = "box"));
    kiln_filter_set(none, filter, NULL);
    kiln_filter_apply(none, filter, NULL, NULL);
    kiln_filter_describe(none, filter);
    kiln_solve(none, kiln_solver_create(none, NULL), NULL);
    kiln_tuned(none, NULL);
    assert_failed(none, CL_DEVICE_NOT_FOUND, "kiln_open: no device matches 'name=no such thing'");
    kiln_close(none);
    assert_int_equal(kiln_wait(none), CL_INVALID_VALUE);
    kiln_error_clear(none);
    assert_null(kiln_tuned(none, NULL));
    assert_failed(none, CL_INVALID_VALUE, "the kiln is NULL");
}

static void wrong_variable_fails_the_open(void **state)
{
    (void)state;
    setenv("KILN_FINISH", "later", 1);
    assert_null(kiln_open(NULL));
    assert_failed(NULL, CL_INVALID_VALUE, "KILN_FINISH is 'later'");
}

static void first_failure_sticks_and_later_work_is_skipped(void **state)
{
    (void)state;
    int value = 1;
    cl_mem buffer = kiln_array(k, &value, 1), spare = kiln_array(k, &value, 1);
    assert_null(kiln_program_file(k, "missing.cl", NULL));
    assert_int_equal(kiln_write(k, buffer, &(int){2}, sizeof value), KILN_FILE_ERROR);
    assert_null(kiln_zeros(k, KILN_INT, 0));
    assert_int_equal(kiln_release(k, spare), CL_SUCCESS);
    assert_string_equal(kiln_error(k), "kiln_program_file: cannot read missing.cl: No such file or "
                                       "directory (KILN_FILE_ERROR)");
    assert_int_equal(kiln_error_clear(k), KILN_FILE_ERROR);
    assert_int_equal(kiln_buffer_type(k, spare), KILN_UNTYPED);
    kiln_read(k, buffer, &value, sizeof value);
    assert_int_equal(value, 1);

    kiln_check(k, "clblastSgemm", CL_OUT_OF_RESOURCES);
    assert_failed(k, CL_OUT_OF_RESOURCES, "clblastSgemm: the call failed (CL_OUT_OF_RESOURCES)");
}

static void sibling_of_a_failed_kiln_explains_itself(void **state)
{
    (void)state;
    kiln_program_file(k, "missing.cl", NULL);
    kiln *sibling = kiln_sibling(k);
    assert_null(sibling);
    assert_int_equal(kiln_device_count(sibling), 0);
    assert_null(kiln_device_list(sibling)[0]);
    assert_failed(sibling, KILN_FILE_ERROR, "cannot read missing.cl");
    assert_failed(k, KILN_FILE_ERROR, "cannot read missing.cl");
}

static void buffer_of_another_context_is_refused(void **state)
{
    (void)state;
    kiln *other = kiln_open(NULL);
    cl_mem theirs = kiln_zeros(other, KILN_INT, 1);
    cl_kernel kernel = kiln_kernel(k, kiln_program(k, answer_source, "-DVALUE=1"), "answer");
    kiln_run(k, kernel, kiln_1d(1), theirs);
    assert_failed(k, CL_INVALID_CONTEXT, "belongs to another context");
    kiln_copy(k, kiln_zeros(k, KILN_INT, 1), 0, theirs, 0, sizeof(int), NULL);
    assert_failed(k, CL_INVALID_CONTEXT, "belongs to another context");
    kiln_close(other);
}

static void adopted_handles_are_used_and_left_as_found(void **state)
{
    (void)state;
    cl_device_id device = kiln_device(k);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_uint before = references_to_context(context);
    setenv("KILN_DEVICE", "name=ignored when adopting", 1);

    kiln *of_context = kiln_open(KILN_OPTIONS(.context = context));
    kiln *of_queue = kiln_open(KILN_OPTIONS(.queue = queue));
    assert_true(kiln_context(of_context) == context && kiln_queue(of_context) != queue);
    assert_true(kiln_context(of_queue) == context && kiln_queue(of_queue) == queue);
    assert_ptr_equal(kiln_program(of_context, answer_source, "-DVALUE=3"),
                     kiln_program(of_queue, answer_source, "-DVALUE=3"));
    kiln_close(of_context);
    kiln_close(of_queue);
    assert_int_equal(references_to_context(context), before);

    assert_null(kiln_open(KILN_OPTIONS(.context = kiln_context(k), .queue = queue)));
    assert_failed(NULL, CL_INVALID_CONTEXT, "another context");
    assert_int_equal(clReleaseCommandQueue(queue) | clReleaseContext(context), CL_SUCCESS);
}

static void sibling_outlives_its_parent_and_has_its_own_error(void **state)
{
    (void)state;
    kiln *sibling = kiln_sibling(k);
    assert_true(kiln_context(sibling) == kiln_context(k) && kiln_queue(sibling) != kiln_queue(k));
    cl_mem floats = kiln_zeros(k, KILN_FLOAT, 1);
    cl_program program = kiln_program(sibling, answer_source, "-DVALUE=3");
    kiln_run(sibling, kiln_kernel(sibling, program, "answer"), kiln_1d(1), floats);
    assert_fine(k);
    assert_failed(sibling, CL_INVALID_ARG_VALUE, "a buffer of float");
    kiln_release(sibling, floats);
    assert_failed(sibling, CL_INVALID_VALUE, "did not create that handle");
    kiln_close(k);
    k = sibling;
    assert_int_equal(answer_of_program(k, program), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(failed_open_explains_itself_through_straight_line_code),
        KILN_TEST(wrong_variable_fails_the_open),
        KILN_TEST(first_failure_sticks_and_later_work_is_skipped),
        KILN_TEST(sibling_of_a_failed_kiln_explains_itself),
        KILN_TEST(buffer_of_another_context_is_refused),
        KILN_TEST(adopted_handles_are_used_and_left_as_found),
        KILN_TEST(sibling_outlives_its_parent_and_has_its_own_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
