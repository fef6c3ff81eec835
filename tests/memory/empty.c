/* Empty arrays and launches do nothing, without an error. */
#include "memory/bytes.h"

static const char source[] =
    "kernel void count(global int *runs, global float *data, local float *room) { ++*runs; }";

static void every_call_takes_an_empty_buffer(void **state)
{
    (void)state;
    float *none = NULL, one = 1;
    cl_mem full = kiln_array(k, &one, 1);
    const cl_mem buffers[] = {
        kiln_array(k, none, 0),
        kiln_array(k, &one, 0),
        kiln_zeros(k, KILN_FLOAT, 0),
        kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.type = KILN_FLOAT, .pinned = true)),
        kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.type = KILN_FLOAT, .backed_by = &one)),
        kiln_sub_buffer(k, full, sizeof one, 0),
        kiln_vector_buffer(kiln_vector_from(k, none, 0))};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        cl_mem empty = buffers[i];
        assert_int_equal(kiln_buffer_type(k, empty), KILN_FLOAT);
        kiln_write(k, empty, none, 0);
        kiln_read(k, empty, none, 0);
        kiln_fill(k, empty, 0, &one, 0, NULL);
        kiln_copy(k, empty, 0, empty, 0, 0, NULL);
        kiln_copy(k, full, sizeof one, empty, 0, 0, NULL);
        kiln_migrate(k, &empty, 1, 0, NULL);
        kiln_rectangle_copy(k, full, empty, KILN_RECTANGLE(.extent = {0, 3, 1}), NULL);
        kiln_rectangle_read(k, empty, none, 0, KILN_RECTANGLE(.extent = {8, 0, 1}), NULL);
        kiln_rectangle_write(k, empty, none, 0, KILN_RECTANGLE(.extent = {0, 0, 0}), NULL);
        assert_non_null(kiln_sub_buffer(k, empty, 0, 0));
        void *mapped = kiln_map(k, empty, 0, 0, 0, NULL);
        assert_non_null(mapped);
        kiln_unmap(k, empty, mapped, NULL);
        assert_fine(k);
        kiln_read(k, empty, &one, sizeof one);
        assert_failed(k, CL_INVALID_VALUE, "but the buffer has 0");
    }
    assert_holds(full, &(float){1}, sizeof one);
}

static void launches_take_empty_ranges_and_arguments(void **state)
{
    (void)state;
    cl_kernel count = kiln_kernel(k, kiln_program(k, source, NULL), "count");
    cl_mem runs = kiln_zeros(k, KILN_INT, 1), empty = kiln_zeros(k, KILN_FLOAT, 0);
    const kiln_range ranges[] = {kiln_1d(0),
                                 kiln_3d(5, 0, 2),
                                 kiln_grouped(kiln_1d(0), kiln_1d(64)),
                                 kiln_padded(k, count, kiln_2d(0, 3)),
                                 kiln_fitted(k, count, kiln_2d(3, 0)),
                                 kiln_1d(1)};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        kiln_run(k, count, ranges[i], runs, empty, kiln_local(KILN_FLOAT, 0));
    assert_holds(runs, &(int){1}, sizeof(int));
}

static void empty_mapping_keeps_its_place_among_events(void **state)
{
    (void)state;
    cl_event gate = kiln_user_event(k), mapped = NULL;
    cl_mem empty = kiln_zeros(k, KILN_INT, 0);
    void *pointer = kiln_map(k, empty, 0, 0, 0, KILN_ASYNC(KILN_AFTER(gate), .event = &mapped));
    cl_int status = CL_COMPLETE;
    clGetEventInfo(mapped, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    assert_true(status > CL_COMPLETE);
    kiln_event_complete(k, gate);
    assert_int_equal(kiln_unmap(k, empty, pointer, KILN_BLOCKING(KILN_AFTER(mapped))), CL_SUCCESS);
}

static void shared_virtual_memory_may_be_empty(void **state)
{
    (void)state;
    if (!kiln_device_describe(k)->svm)
        skip_because("the device has no shared virtual memory");
    int *empty = kiln_svm_alloc(k, int, 0, NULL), one = 1;
    assert_non_null(empty);
    kiln_svm_fill(k, empty, &one, 0, NULL);
    kiln_svm_map(k, empty, 0, 0, NULL);
    kiln_svm_unmap(k, empty, NULL);
    assert_fine(k);
    kiln_svm_copy(k, empty, &one, 1, NULL);
    assert_failed(k, CL_INVALID_VALUE, "an allocation of 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(every_call_takes_an_empty_buffer),
        KILN_TEST(launches_take_empty_ranges_and_arguments),
        KILN_TEST(empty_mapping_keeps_its_place_among_events),
        KILN_TEST(shared_virtual_memory_may_be_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
