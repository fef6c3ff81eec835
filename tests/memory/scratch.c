/* The pool of scratch buffers. */
#include "runtime/fixture.h"

#define SIZE ((size_t)1 << 20)

static void released_buffer_is_reused_with_its_new_type(void **state)
{
    (void)state;
    cl_mem first = kiln_scratch(k, KILN_FLOAT, SIZE / 4),
           second = kiln_scratch(k, KILN_FLOAT, SIZE / 4);
    assert_ptr_not_equal(first, second);
    uint64_t size = kiln_scratch_size(k);
    kiln_release(k, first);
    cl_mem third = kiln_scratch(k, KILN_SHORT, SIZE / 3);
    assert_int_equal(kiln_scratch_size(k), size);
    kiln_buffer_info info = {.struct_size = sizeof info};
    assert_true(kiln_buffer_describe(k, third, &info));
    assert_true(info.type == KILN_SHORT && info.element_size == 2 && info.size == SIZE / 3 * 2);
    kiln_read_at(k, third, info.size, &(short){0}, 2, NULL);
    assert_int_equal(kiln_error_clear(k), CL_INVALID_VALUE);
}

static void view_or_mapping_keeps_its_buffer_from_reuse(void **state)
{
    (void)state;
    cl_mem viewed = kiln_scratch(k, KILN_INT, SIZE), view = kiln_sub_buffer(k, viewed, 0, 4);
    cl_mem mapped = kiln_scratch(k, KILN_INT, SIZE);
    assert_non_null(kiln_map(k, mapped, 0, 4, 0, NULL));
    kiln_release(k, viewed);
    kiln_release(k, mapped);
    cl_mem other = kiln_scratch(k, KILN_INT, SIZE);
    assert_true(other != viewed && other != mapped);
    kiln_release(k, view);
    assert_ptr_equal(kiln_scratch(k, KILN_INT, SIZE), viewed);
}

static void another_queue_gets_another_buffer(void **state)
{
    (void)state;
    cl_mem first = kiln_scratch(k, KILN_INT, SIZE);
    kiln_release(k, first);
    assert_ptr_not_equal(
        kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.type = KILN_INT, .count = SIZE,
                                                  .scratch_queue = kiln_queue_create(k, NULL))),
        first);
}

static void pool_stays_within_its_limit(void **state)
{
    (void)state;
    kiln_scratch_limit(k, 5 * SIZE);
    for (size_t size = 1000; size < 4 * SIZE; size += size / 3) {
        kiln_release(k, kiln_scratch(k, KILN_UNTYPED, size));
        assert_in_range(kiln_scratch_size(k), size, 5 * SIZE);
    }
    kiln_scratch_limit(k, 0);
    assert_int_equal(kiln_scratch_size(k), 0);
}

static void trimming_frees_only_what_is_idle(void **state)
{
    (void)state;
    cl_mem held = kiln_scratch(k, KILN_UNTYPED, SIZE);
    uint64_t size = kiln_scratch_size(k);
    kiln_release(k, kiln_scratch(k, KILN_UNTYPED, SIZE));
    kiln_scratch_trim(k);
    assert_int_equal(kiln_scratch_size(k), size);
    kiln_release(k, held);
    assert_int_equal(kiln_scratch_size(k), size);
}

static void scratch_buffer_takes_no_contents(void **state)
{
    (void)state;
    assert_null(kiln_buffer_create(
        k, KILN_BUFFER_OPTIONS(.count = 1, .copy_from = "", .scratch_queue = kiln_queue(k))));
    assert_failed(k, CL_INVALID_VALUE, "a scratch buffer takes only");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(released_buffer_is_reused_with_its_new_type),
        KILN_TEST(view_or_mapping_keeps_its_buffer_from_reuse),
        KILN_TEST(another_queue_gets_another_buffer),
        KILN_TEST(pool_stays_within_its_limit),
        KILN_TEST(trimming_frees_only_what_is_idle),
        KILN_TEST(scratch_buffer_takes_no_contents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
