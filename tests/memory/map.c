/* Mapping buffers. */
#include "memory/bytes.h"

static const int digits[] = {0, 1, 2, 3};

static void mapping_reads_and_writes_every_kind_of_buffer(void **state)
{
    (void)state;
    static int storage[] = {0, 1, 2, 3};
    const kiln_buffer_options kinds[] = {
        {.type = KILN_INT, .count = 4, .copy_from = digits},
        {.type = KILN_INT, .count = 4, .copy_from = digits, .pinned = true},
        {.type = KILN_INT, .count = 4, .backed_by = storage}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        cl_mem buffer = kiln_buffer_create(k, &kinds[i]);
        int *mapped = kiln_map(k, buffer, 8, 8, CL_MAP_READ | CL_MAP_WRITE, NULL);
        assert_fine(k);
        assert_memory_equal(mapped, &digits[2], 8);
        assert_int_equal(mapped == &storage[2], kinds[i].backed_by != NULL);
        mapped[1] = 9;
        kiln_unmap(k, buffer, mapped, NULL);
        assert_holds(buffer, ((int[]){0, 1, 2, 9}), 16);
    }
}

static void asynchronous_mapping_is_ready_with_its_event(void **state)
{
    (void)state;
    cl_event ready = NULL;
    cl_mem buffer = kiln_array(k, digits, 4);
    int *mapped = kiln_map(k, buffer, 0, 16, CL_MAP_READ, KILN_ASYNC(.event = &ready));
    assert_int_equal(clWaitForEvents(1, &ready), CL_SUCCESS);
    assert_memory_equal(mapped, digits, 16);
    kiln_unmap(k, buffer, mapped, KILN_ASYNC());
    kiln_wait(k);
    assert_int_equal(mappings_of(buffer), 0);
}

static void each_mapping_ends_once(void **state)
{
    (void)state;
    cl_mem buffer = kiln_array(k, digits, 4);
    int *first = kiln_map(k, buffer, 0, 16, CL_MAP_READ, NULL);
    int *second = kiln_map(k, buffer, 0, 16, CL_MAP_READ, NULL);
    assert_int_equal(kiln_unmap(k, buffer, first, NULL), CL_SUCCESS);
    assert_int_equal(kiln_unmap(k, buffer, second, NULL), CL_SUCCESS);
    assert_int_equal(kiln_unmap(k, buffer, NULL, NULL), CL_SUCCESS);
    kiln_unmap(k, buffer, first, NULL);
    assert_failed(k, CL_INVALID_VALUE, "no mapping of that buffer");
    assert_null(kiln_map(k, buffer, 0, 16, 64, NULL));
    assert_failed(k, CL_INVALID_VALUE, "is not CL_MAP_READ");
}

static void unmap_runs_after_a_failure(void **state)
{
    (void)state;
    cl_mem buffer = kiln_zeros(k, KILN_INT, 4);
    void *mapped = kiln_map(k, buffer, 0, 16, CL_MAP_WRITE_INVALIDATE_REGION, NULL);
    memcpy(mapped, digits, 16);
    cl_event never = kiln_user_event(k);
    kiln_check(k, "earlier", CL_INVALID_KERNEL);
    assert_int_equal(kiln_unmap(k, buffer, mapped, KILN_BLOCKING(KILN_AFTER(never))),
                     CL_INVALID_KERNEL);
    assert_failed(k, CL_INVALID_KERNEL, "earlier");
    assert_int_equal(mappings_of(buffer), 0);
    assert_holds(buffer, digits, 16);
}

static void closing_ends_what_is_still_mapped(void **state)
{
    (void)state;
    cl_mem buffer = kiln_zeros(k, KILN_INT, 4);
    kiln *other = kiln_sibling(k);
    memcpy(kiln_map(other, buffer, 0, 16, CL_MAP_WRITE, NULL), digits, 16);
    cl_mem released = kiln_array(other, digits, 4);
    const int *kept = kiln_map(other, released, 0, 16, CL_MAP_READ, NULL);
    kiln_release(other, released);
    assert_memory_equal(kept, digits, 16);
    kiln_close(other);
    assert_int_equal(mappings_of(buffer), 0);
    assert_holds(buffer, digits, 16);
}

static void closing_copes_with_a_mapping_that_never_began(void **state)
{
    (void)state;
    cl_event mapped = NULL;
    kiln *other = kiln_sibling(k);
    cl_mem buffer = kiln_array(other, digits, 4);
    assert_non_null(kiln_map(other, buffer, 0, 16, CL_MAP_READ,
                             KILN_ASYNC(KILN_AFTER(kiln_user_event(other)), .event = &mapped)));
    clRetainEvent(mapped);
    kiln_close(other);
    assert_int_equal(clWaitForEvents(1, &mapped), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    clReleaseEvent(mapped);
}

static void map_that_reports_an_earlier_failure_leaves_nothing_mapped(void **state)
{
    (void)state;
    cl_mem buffer = kiln_array(k, digits, 4);
    cl_event gate = kiln_user_event(k), marked = NULL;
    kiln_marker(
        k, KILN_ASYNC(KILN_AFTER(gate), .event = &marked, .queue = kiln_queue_create(k, NULL)));
    kiln_event_fail(k, gate, CL_OUT_OF_RESOURCES);
    clWaitForEvents(1, &marked); /* NVIDIA's driver passes a failure on in its own time */
    assert_null(kiln_map(k, buffer, 0, 16, CL_MAP_READ, NULL));
    assert_failed(k, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "kiln_marker");
    kiln_wait(k);
    assert_int_equal(mappings_of(buffer), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(mapping_reads_and_writes_every_kind_of_buffer),
        KILN_TEST(asynchronous_mapping_is_ready_with_its_event),
        KILN_TEST(each_mapping_ends_once),
        KILN_TEST(unmap_runs_after_a_failure),
        KILN_TEST(closing_ends_what_is_still_mapped),
        KILN_TEST(closing_copes_with_a_mapping_that_never_began),
        KILN_TEST(map_that_reports_an_earlier_failure_leaves_nothing_mapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
