/* Kinds of buffers, sub-buffers, and commands on ranges of them. */
#include "memory/bytes.h"

static const int digits[] = {0, 1, 2, 3, 4, 5, 6, 7};

static void reads_writes_and_copies_start_at_their_offsets(void **state)
{
    (void)state;
    int back[2] = {0};
    cl_mem from = kiln_array(k, digits, 8), to = kiln_zeros(k, KILN_INT, 6);
    kiln_write_at(k, to, 20, &digits[7], 4, NULL);
    kiln_copy(k, to, 4, from, 12, 8, NULL);
    kiln_copy(k, to, 12, to, 8, 4, NULL);
    assert_holds(to, ((int[]){0, 3, 4, 4, 0, 7}), 24);
    kiln_read_at(k, from, 20, back, sizeof back, NULL);
    assert_memory_equal(back, &digits[5], sizeof back);
}

static void asynchronous_commands_follow_their_wait_lists(void **state)
{
    (void)state;
    int back[4] = {0};
    cl_command_queue queue = out_of_order_queue();
    cl_event gate = clCreateUserEvent(kiln_context(k), NULL), written, filled, copied, nothing;
    cl_mem from = kiln_zeros(k, KILN_INT, 4), to = kiln_zeros(k, KILN_INT, 4);
    kiln_write_at(k, from, 0, digits, 16,
                  KILN_ASYNC(KILN_AFTER(gate), .event = &written, .queue = queue));
    kiln_fill(k, from, 4, &(int){9}, 8,
              KILN_ASYNC(KILN_AFTER(written), .event = &filled, .queue = queue));
    kiln_copy(k, to, 0, from, 0, 16,
              KILN_ASYNC(KILN_AFTER(filled), .event = &copied, .queue = queue));
    kiln_copy(k, to, 0, from, 0, 0,
              KILN_ASYNC(KILN_AFTER(copied), .event = &nothing, .queue = queue));
    clSetUserEventStatus(gate, CL_COMPLETE);
    kiln_read_at(k, to, 0, back, sizeof back, KILN_BLOCKING(KILN_AFTER(nothing), .queue = queue));
    assert_memory_equal(back, ((int[]){0, 9, 9, 3}), sizeof back);
    clReleaseEvent(gate);
    clReleaseCommandQueue(queue);
}

static void bad_ranges_and_types_are_refused(void **state)
{
    (void)state;
    int back = 0;
    cl_mem buffer = kiln_array(k, digits, 8), small = kiln_zeros(k, KILN_INT, 2);
    kiln_read_at(k, buffer, SIZE_MAX - 1, &back, 4, NULL);
    assert_failed(k, CL_INVALID_VALUE, "but the buffer has 32");
    kiln_copy(k, small, 4, buffer, 0, 8, NULL);
    assert_failed(k, CL_INVALID_VALUE, "at offset 4 were asked for, but the destination has 8");
    kiln_copy(k, small, 0, NULL, 0, 8, NULL);
    assert_failed(k, CL_INVALID_MEM_OBJECT, "the source is NULL");
    kiln_copy(k, buffer, 4, buffer, 8, 8, NULL);
    assert_failed(k, CL_MEM_COPY_OVERLAP, "the 8 bytes at 8 and at 4 of one buffer overlap");
    kiln_copy(k, kiln_zeros(k, KILN_FLOAT, 2), 0, small, 0, 8, NULL);
    assert_failed(k, CL_INVALID_VALUE, "the source holds int, but the destination holds float");
    kiln_fill(k, buffer, 0, &(double){1}, 8, NULL);
    assert_failed(k, CL_INVALID_VALUE, "holds int, but the host pointer is to double");
    kiln_fill(k, buffer, 2, &back, 8, NULL);
    assert_failed(k, CL_INVALID_VALUE, "multiples of the pattern's 4 bytes");
    kiln_fill_typed(k, buffer, 0, KILN_INT, digits, 12, 24, NULL);
    assert_failed(k, CL_INVALID_VALUE, "no power of two");
    assert_holds(buffer, digits, sizeof digits);
}

static void fill_repeats_patterns_of_every_size(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t size = 1; size <= 128; size *= 2) {
        unsigned char *expected = random_bytes(&seed, 512), *pattern = random_bytes(&seed, size);
        cl_mem buffer = kiln_array(k, expected, 512);
        kiln_fill_typed(k, buffer, size, KILN_UNTYPED, pattern, size, 2 * size, NULL);
        memcpy(expected + size, pattern, size);
        memcpy(expected + 2 * size, pattern, size);
        assert_holds(buffer, expected, 512);
    }
}

static void host_access_is_enforced_by_name(void **state)
{
    (void)state;
    int value = 0;
    kiln_buffer_options options = {.type = KILN_INT, .count = 8, .copy_from = digits};
    options.host_access = CL_MEM_HOST_READ_ONLY;
    cl_mem readable = kiln_buffer_create(k, &options);
    kiln_read_at(k, readable, 12, &value, 4, NULL);
    assert_int_equal(value, 3);
    kiln_write(k, kiln_sub_buffer(k, readable, 0, 8), &value, 4);
    assert_failed(k, CL_INVALID_OPERATION, "the host cannot write it");
    options.host_access = CL_MEM_HOST_NO_ACCESS;
    cl_mem hidden = kiln_buffer_create(k, &options);
    assert_null(kiln_map(k, hidden, 0, 4, CL_MAP_READ, NULL));
    assert_failed(k, CL_INVALID_OPERATION, "the host cannot read it");
    assert_holds(hidden, digits, sizeof digits);
}

static void conflicting_options_are_refused(void **state)
{
    (void)state;
    char storage[8];
    assert_null(kiln_buffer_create(
        k, KILN_BUFFER_OPTIONS(.count = 8, .backed_by = storage, .pinned = true)));
    assert_failed(k, CL_INVALID_VALUE, "backed_by cannot be combined with pinned");
    assert_null(
        kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.count = 8, .access = CL_MEM_HOST_NO_ACCESS)));
    assert_failed(k, CL_INVALID_VALUE, "is not one of CL_MEM_READ_WRITE");
    assert_null(
        kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.count = 8, .host_access = CL_MEM_READ_ONLY)));
    assert_failed(k, CL_INVALID_VALUE, "host_access is not one of");
    assert_null(kiln_buffer_create(k, NULL));
    assert_failed(k, CL_INVALID_VALUE, "the options are NULL");
}

static void sub_buffers_nest_and_share_their_parent_s_storage(void **state)
{
    (void)state;
    int expected[ALIGNED] = {0};
    cl_mem whole = kiln_zeros(k, KILN_INT, ALIGNED);
    cl_mem outer = kiln_sub_buffer(k, whole, ALIGNED, 2 * ALIGNED);
    cl_mem inner = kiln_sub_buffer(k, outer, ALIGNED, 64);
    assert_int_equal(kiln_buffer_type(k, inner), KILN_INT);
    kiln_write(k, inner, digits, sizeof digits);
    kiln_fill(k, inner, 8, &(int){-1}, 4, NULL);
    kiln_copy(k, outer, 4, inner, 0, sizeof digits, NULL);
    const int changed[] = {0, 1, -1, 3, 4, 5, 6, 7};
    memcpy(&expected[ALIGNED / 2], changed, sizeof changed);
    memcpy(&expected[ALIGNED / 4 + 1], changed, sizeof changed);
    assert_holds(whole, expected, sizeof expected);

    kiln_copy(k, outer, ALIGNED + 4, inner, 0, 8, NULL);
    assert_failed(k, CL_MEM_COPY_OVERLAP, "overlap");
    assert_null(kiln_sub_buffer(k, whole, 4, 4));
    assert_failed(k, CL_MISALIGNED_SUB_BUFFER_OFFSET, "the offset 4 is not a multiple");
    assert_null(kiln_sub_buffer(k, inner, 0, 68));
    assert_failed(k, CL_INVALID_VALUE, "the buffer has 64");
    kiln_release(k, whole);
    kiln_release(k, outer);
    assert_holds(inner, changed, sizeof changed);
}

static void foreign_sub_buffers_are_checked_for_overlap(void **state)
{
    (void)state;
    cl_mem whole = kiln_zeros(k, KILN_UNTYPED, 2 * ALIGNED);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){ALIGNED, 64}, NULL);
    kiln_copy(k, part, 0, whole, ALIGNED - 4, 8, NULL);
    assert_failed(k, CL_MEM_COPY_OVERLAP, "at 1020 and at 1024");
    clReleaseMemObject(part);
}

static void migration_keeps_the_contents(void **state)
{
    (void)state;
    cl_mem buffers[] = {kiln_array(k, digits, 8), kiln_array(k, &digits[4], 4), NULL};
    kiln_migrate(k, buffers, 2, CL_MIGRATE_MEM_OBJECT_HOST, NULL);
    kiln_migrate(k, buffers, 2, 0, KILN_ASYNC());
    assert_holds(buffers[0], digits, 32);
    assert_holds(buffers[1], &digits[4], 16);
    kiln_migrate(k, buffers, 3, 0, NULL);
    assert_failed(k, CL_INVALID_MEM_OBJECT, "objects[2] is NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(reads_writes_and_copies_start_at_their_offsets),
        KILN_TEST(asynchronous_commands_follow_their_wait_lists),
        KILN_TEST(bad_ranges_and_types_are_refused),
        KILN_TEST(fill_repeats_patterns_of_every_size),
        KILN_TEST(host_access_is_enforced_by_name),
        KILN_TEST(conflicting_options_are_refused),
        KILN_TEST(sub_buffers_nest_and_share_their_parent_s_storage),
        KILN_TEST(foreign_sub_buffers_are_checked_for_overlap),
        KILN_TEST(migration_keeps_the_contents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
