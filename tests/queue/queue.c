/* Several queues, and sub-devices. */
#include "queue/digits.h"

static cl_command_queue_properties properties_of(cl_command_queue queue)
{
    cl_command_queue_properties properties = 0;
    assert_int_equal(
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL), 0);
    return properties;
}

static cl_command_queue queue_of(cl_event event)
{
    cl_command_queue queue = NULL;
    assert_int_equal(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL), 0);
    return queue;
}

static void commands_go_to_the_active_queue_until_it_is_released(void **state)
{
    (void)state;
    cl_command_queue first = kiln_queue(k);
    cl_command_queue second = kiln_queue_create(k, KILN_QUEUE_OPTIONS(.profiling = true));
    assert_int_equal(properties_of(first), 0);
    assert_int_equal(properties_of(second), CL_QUEUE_PROFILING_ENABLE);
    assert_ptr_equal(kiln_queue_activate(k, second), first);
    cl_event event;
    kiln_marker(k, KILN_BLOCKING(.event = &event));
    assert_ptr_equal(queue_of(event), second);
    kiln_marker(k, KILN_BLOCKING(.event = &event, .queue = first));
    assert_ptr_equal(queue_of(event), first);
    assert_int_equal(kiln_release(k, second), CL_SUCCESS);
    assert_ptr_equal(kiln_queue(k), first);
}

static void foreign_queue_is_retained_and_one_of_another_context_is_refused(void **state)
{
    (void)state;
    cl_command_queue foreign = clCreateCommandQueue(kiln_context(k), kiln_device(k), 0, NULL);
    kiln_queue_activate(k, foreign);
    clReleaseCommandQueue(foreign);
    assert_int_equal(kiln_marker(k, NULL), CL_SUCCESS);
    assert_ptr_equal(kiln_queue_activate(k, NULL), foreign);

    kiln *other = kiln_open(NULL);
    assert_null(kiln_queue_activate(k, kiln_queue(other)));
    assert_failed(k, CL_INVALID_COMMAND_QUEUE, "does not belong to this kiln's context");
    kiln_marker(k, KILN_ASYNC(.queue = kiln_queue(other)));
    assert_failed(k, CL_INVALID_COMMAND_QUEUE, "kiln_marker: the queue does not belong");
    assert_null(kiln_queue_create(k, KILN_QUEUE_OPTIONS(.device = (cl_device_id)other)));
    assert_failed(k, CL_INVALID_DEVICE, "not one of the context's");
    kiln_close(other);
}

static void wait_covers_every_queue_and_a_released_one(void **state)
{
    (void)state;
    struct digits digits = digits_make(k);
    cl_command_queue second = kiln_queue_create(k, NULL), third = kiln_queue_create(k, NULL);
    cl_event go = kiln_user_event(k), step;
    digits_append(digits, 1, KILN_ASYNC(KILN_AFTER(go), .event = &step, .queue = second));
    digits_append(digits, 2,
                  KILN_ASYNC(.after = &step, .after_count = 1, .event = &step, .queue = third));
    kiln_release(k, third);
    kiln_event_complete(k, go);
    kiln_wait(k);
    assert_true(kiln_event_is_done(k, step));
    assert_int_equal(digits_read(digits), 12);
}

static void barrier_orders_an_out_of_order_queue(void **state)
{
    (void)state;
    struct digits digits = digits_make(k);
    kiln_queue_activate(k, kiln_queue_create(k, KILN_QUEUE_OPTIONS(.out_of_order = true)));
    assert_int_equal(properties_of(kiln_queue(k)), CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event go = kiln_user_event(k), all;
    digits_append(digits, 1, KILN_ASYNC(KILN_AFTER(go)));
    for (int digit = 2; digit <= 4; digit++) {
        kiln_barrier(k, KILN_ASYNC());
        kiln_run(k, digits.append, kiln_1d(1), digits.number, digit);
    }
    kiln_marker(k, KILN_ASYNC(.event = &all));
    assert_false(kiln_event_is_done(k, all));
    kiln_event_complete(k, go);
    kiln_event_wait(k, all);
    assert_int_equal(digits_read(digits), 1234);
}

static cl_uint open_cpu(void)
{
    reopen(KILN_OPTIONS(.device = "cpu"));
    cl_uint units = kiln_device_list(k)[0]->compute_units;
    if (units < 2)
        skip_because("the CPU has one compute unit");
    return units;
}

static void parts_run_the_whole_device_s_cache_entry(void **state)
{
    (void)state;
    cl_uint units = open_cpu();
    reopen(KILN_OPTIONS(.device = "cpu", .cache = KILN_CACHE_ON, .split_units_each = units / 2));
    assert_int_equal(digits_append(digits_make(k), 1, NULL), CL_SUCCESS);

    const cl_uint sizes[] = {units - 1, 1};
    reopen(KILN_OPTIONS(.device = "cpu", .cache = KILN_CACHE_ON, .split_units = sizes,
                        .split_count = 2));
    const kiln_device_info *const *parts = kiln_device_list(k);
    assert_true(parts[0]->compute_units == units - 1 && parts[1]->compute_units == 1 && !parts[2]);
    cl_program program = kiln_program_file(k, SOURCE_DIR "/tests/queue/digits.cl", NULL);
    assert_int_equal(kiln_program_describe(k, program)->outcome, KILN_HIT);
    struct digits digits = digits_make(k);
    digits_append(digits, 1, NULL);
    kiln_queue_activate(k, kiln_queue_create(k, KILN_QUEUE_OPTIONS(.device = parts[1]->id)));
    assert_ptr_equal(kiln_device(k), parts[1]->id);
    digits_append(digits, 2, NULL);
    assert_int_equal(digits_read(digits), 12);

    kiln *sibling = kiln_sibling(k);
    assert_ptr_equal(kiln_device(sibling), parts[0]->id);
    kiln_close(sibling);
}

static void count_alone_gives_equal_parts(void **state)
{
    (void)state;
    cl_uint units = open_cpu();
    reopen(KILN_OPTIONS(.device = "cpu", .split_count = 2));
    assert_int_equal(kiln_device_count(k), 2);
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(kiln_device_list(k)[i]->compute_units, units / 2);
}

static void wait_and_activation_work_after_a_failure(void **state)
{
    (void)state;
    int value = 0;
    cl_mem buffer = kiln_array(k, &(int){7}, 1);
    cl_command_queue first = kiln_queue_activate(k, kiln_queue_create(k, NULL));
    cl_event gate = kiln_user_event(k);
    kiln_read_at(k, buffer, 0, &value, sizeof value, KILN_ASYNC(KILN_AFTER(gate)));
    assert_int_equal(kiln_flush(k), CL_SUCCESS);
    kiln_fail(k, "test", KILN_CALLER_ERROR, "gave up");
    assert_int_equal(kiln_flush(k), KILN_CALLER_ERROR);

    kiln_queue_activate(k, first);
    assert_ptr_equal(kiln_queue(k), first);
    pthread_t thread = complete_soon(gate);
    assert_int_equal(kiln_wait(k), KILN_CALLER_ERROR);
    assert_int_equal(value, 7);
    pthread_join(thread, NULL);
    assert_failed(k, KILN_CALLER_ERROR, "test: gave up (KILN_CALLER_ERROR)");
}

static void queue_on_the_caller_s_own_part_is_adopted(void **state)
{
    (void)state;
    open_cpu();
    cl_device_id part = kiln_device_select(KILN_OPTIONS(.device = "cpu", .split_units_each = 1));
    cl_context context = clCreateContext(NULL, 1, &part, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, part, 0, NULL);
    reopen(KILN_OPTIONS(.queue = queue));
    struct digits digits = digits_make(k);
    digits_append(digits, 7, NULL);
    assert_int_equal(digits_read(digits), 7);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static void impossible_splits_are_explained(void **state)
{
    (void)state;
    cl_uint units = open_cpu();
    assert_null(
        kiln_open(KILN_OPTIONS(.device = "cpu", .split_affinity = CL_DEVICE_AFFINITY_DOMAIN_NUMA)));
    assert_failed(NULL, CL_DEVICE_PARTITION_FAILED,
                  text_of("%s cannot be split by affinity", kiln_device_list(k)[0]->name));
    assert_null(kiln_open(KILN_OPTIONS(.device = "cpu", .split_units_each = units + 1)));
    assert_failed(NULL, CL_INVALID_DEVICE_PARTITION_COUNT, text_of("takes %u compute", units + 1));
    assert_null(kiln_open(KILN_OPTIONS(.split_units = (cl_uint[]){1, 0}, .split_count = 2)));
    assert_failed(NULL, CL_INVALID_DEVICE_PARTITION_COUNT, "split_units[1] is zero");
    assert_null(kiln_open(KILN_OPTIONS(.device = "cpu", .split_count = units + 1)));
    assert_failed(NULL, CL_INVALID_DEVICE_PARTITION_COUNT, text_of("takes %u compute", units + 1));
    assert_null(kiln_open(KILN_OPTIONS(.split_count = 2, .split_units_each = 1)));
    assert_failed(NULL, CL_INVALID_VALUE, "more than one way");
    assert_null(kiln_open(KILN_OPTIONS(.context = kiln_context(k), .split_units_each = 1)));
    assert_failed(NULL, CL_INVALID_VALUE, "adopted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(commands_go_to_the_active_queue_until_it_is_released),
        KILN_TEST(foreign_queue_is_retained_and_one_of_another_context_is_refused),
        KILN_TEST(wait_covers_every_queue_and_a_released_one),
        KILN_TEST(barrier_orders_an_out_of_order_queue),
        KILN_TEST(parts_run_the_whole_device_s_cache_entry),
        KILN_TEST(count_alone_gives_equal_parts),
        KILN_TEST(wait_and_activation_work_after_a_failure),
        KILN_TEST(queue_on_the_caller_s_own_part_is_adopted),
        KILN_TEST(impossible_splits_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
