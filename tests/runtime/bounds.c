/* KILN_CHECK=bounds. */
#include "runtime/fixture.h"

#include <stdlib.h>

static const char source[] =
    "kernel void poke(global int *x, int i, global int *y, int j) { x[i] += 1; y[j] += x[i]; }\n"
    "kernel void add(global const float *x, global float *y)\n"
    "{ y[get_global_id(0)] += x[0]; }";

#define PART 1024 /* ints, after which any device lets a sub-buffer start */

static int open_checked(void **state)
{
    fixture_open(state);
    kiln_close(k);
    k = kiln_open(KILN_OPTIONS(.cache = KILN_CACHE_OFF, .check = KILN_CHECK_BOUNDS));
    return k == NULL;
}
#define CHECKED_TEST(name) cmocka_unit_test_setup_teardown(name, open_checked, fixture_close)

static cl_kernel kernel(const char *name)
{
    return kiln_kernel(k, kiln_program(k, source, NULL), name);
}

static cl_int poke(cl_mem x, int i, cl_mem y, int j)
{
    return kiln_run(k, kernel("poke"), kiln_1d(1), x, i, y, j);
}

static int element(cl_mem buffer, size_t index)
{
    int value = -1;
    assert_int_equal(kiln_read_at(k, buffer, index * sizeof value, &value, sizeof value, NULL), 0);
    return value;
}

static void stray_write_names_the_kernel_the_argument_and_the_element(void **state)
{
    (void)state;
    cl_mem x = kiln_zeros(k, KILN_INT, 3), y = kiln_zeros(k, KILN_INT, 5);
    assert_int_equal(poke(x, 2, y, 4), CL_SUCCESS);
    assert_int_equal(element(y, 4), 1);
    poke(x, 0, y, 5);
    assert_failed(k, CL_OUT_OF_RESOURCES, "poke wrote outside argument 3 'y': at element 5 of 5");
    poke(x, -1, y, 0);
    assert_failed(k, CL_OUT_OF_RESOURCES, "poke wrote outside argument 1 'x': at element -1 of 3");
    poke(x, 10000, y, 0);
    assert_failed(k, CL_OUT_OF_RESOURCES, "'x': at element 10000 of 3");
}

static void far_too_many_work_items_are_caught_even_if_they_add_zero(void **state)
{
    (void)state;
    kiln_run(k, kernel("add"), kiln_1d(1000000), kiln_zeros(k, KILN_FLOAT, 1),
             kiln_zeros(k, KILN_FLOAT, 10));
    assert_failed(k, CL_OUT_OF_RESOURCES, "add wrote outside argument 2 'y': at element 10 of 10");
}

static void every_kind_of_buffer_is_guarded(void **state)
{
    (void)state;
    static int storage[PART + 1];
    cl_mem x = kiln_zeros(k, KILN_INT, 1), whole = kiln_zeros(k, KILN_INT, 3 * (size_t)PART);
    cl_mem foreign =
        clCreateBuffer(kiln_context(k), CL_MEM_COPY_HOST_PTR, PART * sizeof(int), storage, NULL);
    kiln_vector *vector = kiln_vector_create(k, KILN_INT, 0, PART, NULL);
    kiln_vector_reserve(k, vector, 2 * (size_t)PART);
    const cl_mem buffers[] = {
        kiln_sub_buffer(k, whole, PART * sizeof(int), PART * sizeof(int)),
        kiln_vector_buffer(vector), foreign,
        kiln_buffer_create(
            k, KILN_BUFFER_OPTIONS(.type = KILN_INT, .count = PART, .backed_by = storage))};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        poke(x, 0, buffers[i], PART - 1);
        assert_int_equal(element(buffers[i], PART - 1), element(x, 0));
        poke(x, 0, buffers[i], PART);
        assert_failed(k, CL_OUT_OF_RESOURCES, "outside argument 3 'y'");
    }
    assert_int_equal(element(whole, 2 * (size_t)PART), 0);
    assert_int_equal(storage[PART], 0);
    poke(x, 0, kiln_zeros(k, KILN_INT, 0), 0);
    assert_failed(k, CL_OUT_OF_RESOURCES, "at element 0 of 0");
    clReleaseMemObject(foreign);
}

static void arguments_that_overlap_see_each_other(void **state)
{
    (void)state;
    cl_mem whole = kiln_zeros(k, KILN_INT, 2 * (size_t)PART);
    cl_mem high = kiln_sub_buffer(k, whole, PART * sizeof(int), sizeof(int));
    poke(whole, 0, whole, 0);
    assert_int_equal(element(whole, 0), 2);
    poke(high, 0, whole, PART);
    assert_int_equal(element(whole, PART), 2);
    poke(high, 0, whole, 2 * PART);
    assert_failed(k, CL_OUT_OF_RESOURCES, "outside argument 3 'y'");
}

static void launch_behind_an_open_event_is_checked_when_it_has_run(void **state)
{
    (void)state;
    cl_mem x = kiln_zeros(k, KILN_INT, 1), y = kiln_zeros(k, KILN_INT, 1);
    cl_event gate = kiln_user_event(k);
    kiln_run_when(k, KILN_ASYNC(KILN_AFTER(gate)), kernel("poke"), kiln_1d(1), x, 0, y, 0);
    assert_int_equal(poke(x, 0, y, 1), CL_SUCCESS);
    kiln_event_complete(k, gate);
    kiln_wait(k);
    assert_failed(k, CL_OUT_OF_RESOURCES, "'y': at element 1 of 1");
    assert_int_equal(element(x, 0), 2);

    /* Closing gives this one up. */
    kiln_run_when(k, KILN_ASYNC(KILN_AFTER(kiln_user_event(k))), kernel("poke"), kiln_1d(1), x, 0,
                  y, 0);
}

static void refused_launch_keeps_its_own_message(void **state)
{
    (void)state;
    cl_mem x = kiln_zeros(k, KILN_INT, 1);
    kiln_run(k, kernel("poke"), kiln_grouped(kiln_1d(3), kiln_1d(2)), x, 0, x, 0);
    assert_failed(k, CL_INVALID_WORK_GROUP_SIZE, "not a multiple");
    assert_int_equal(poke(x, 0, x, 0), CL_SUCCESS);
}

/* The write lands in the view's parent, so it is harmless where it is not caught. */
static bool is_checked(const kiln_options *options)
{
    kiln_close(k);
    k = kiln_open(options);
    cl_mem whole = kiln_zeros(k, KILN_INT, 2);
    poke(kiln_zeros(k, KILN_INT, 1), 0, kiln_sub_buffer(k, whole, 0, sizeof(int)), 1);
    kiln_wait(k);
    return kiln_error_clear(k) == CL_OUT_OF_RESOURCES;
}

static void variable_turns_it_on_unless_the_option_says_off(void **state)
{
    (void)state;
    unsetenv("KILN_CHECK");
    assert_false(is_checked(KILN_OPTIONS(.cache = KILN_CACHE_OFF)));
    setenv("KILN_CHECK", "Bounds", 1);
    assert_true(is_checked(KILN_OPTIONS(.cache = KILN_CACHE_OFF)));
    assert_false(is_checked(KILN_OPTIONS(.cache = KILN_CACHE_OFF, .check = KILN_CHECK_OFF)));
    setenv("KILN_CHECK", "all", 1);
    assert_null(kiln_open(NULL));
    assert_contains(kiln_error(NULL), "KILN_CHECK is 'all', but must be one of off|bounds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CHECKED_TEST(stray_write_names_the_kernel_the_argument_and_the_element),
        CHECKED_TEST(far_too_many_work_items_are_caught_even_if_they_add_zero),
        CHECKED_TEST(every_kind_of_buffer_is_guarded),
        CHECKED_TEST(arguments_that_overlap_see_each_other),
        CHECKED_TEST(launch_behind_an_open_event_is_checked_when_it_has_run),
        CHECKED_TEST(refused_launch_keeps_its_own_message),
        KILN_TEST(variable_turns_it_on_unless_the_option_says_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
