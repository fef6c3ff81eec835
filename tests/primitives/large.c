/* More than 2^32 elements. The results are checked on the device, and at a few places on the host.
 */
#include "runtime/group.h"

#include <stdlib.h>

#define COUNT (((size_t)1 << 32) + 70001)

/* x[i] is i % 251. */
static cl_mem numbered_bytes(void)
{
    if (!getenv("TEST_LARGE"))
        skip_because("buffers of 4 GiB need TEST_LARGE=1");
    if (kiln_device_describe(k)->max_allocation < COUNT)
        skip_because("the device has no buffer of over 4 GiB");
    cl_mem x = kiln_scratch(k, KILN_UCHAR, COUNT);
    kiln_transform(k, "x = i % 251", KILN_VARIABLES(x), NULL);
    return x;
}

static size_t times_of(size_t number)
{
    return COUNT / 251 + (number < COUNT % 251);
}

static uint8_t byte_at(cl_mem x, size_t index)
{
    uint8_t byte = 0;
    kiln_read_at(k, x, index, &byte, 1, NULL);
    assert_fine(k);
    return byte;
}

static size_t count_where(cl_mem x, const char *condition)
{
    size_t count = SIZE_MAX;
    kiln_reduce(k, x, &count, KILN_REDUCE_OPTIONS(.operation = KILN_COUNT, .map = condition));
    assert_fine(k);
    return count;
}

static void reductions_and_histogram_count_past_32_bits(void **state)
{
    (void)state;
    cl_mem x = numbered_bytes(), bins = kiln_zeros(k, KILN_ULONG, 1);
    assert_int_equal(byte_at(x, COUNT - 1), (COUNT - 1) % 251);
    assert_int_equal(count_where(x, "x == i % 251"), COUNT);
    uint64_t count = 0;
    kiln_histogram(k, x, bins, KILN_HISTOGRAM_OPTIONS(.high = 251));
    kiln_read(k, bins, &count, sizeof count);
    assert_int_equal(count, COUNT);

    uint8_t greatest = 255;
    size_t place = 0;
    kiln_write_at(k, x, COUNT - 9, &greatest, 1, NULL);
    kiln_reduce(k, x, &greatest, KILN_REDUCE_OPTIONS(.operation = KILN_MAX, .place = &place));
    assert_int_equal(place, COUNT - 9);
    kiln_histogram(k, x, kiln_zeros(k, KILN_UINT, 1), NULL);
    assert_failed(k, CL_INVALID_VALUE, "counts holds uint, which cannot count to");
    kiln_release(k, x);
}

static void scan_and_select_reach_the_end(void **state)
{
    (void)state;
    cl_mem x = numbered_bytes(), out = kiln_scratch(k, KILN_UCHAR, COUNT);
    kiln_scan(k, x, out, NULL);
    assert_int_equal(count_where(out, "(uchar)(x - (i ? x[i - 1] : 0)) == i % 251"), COUNT);
    size_t kept = 0;
    kiln_select(k, x, out, "i != 3", &kept, NULL);
    assert_int_equal(kept, COUNT - 1);
    assert_int_equal(count_where(out, "i < n - 1 && x == (i + (i >= 3)) % 251"), COUNT - 1);
    kiln_release(k, x);
    kiln_release(k, out);
}

static void sort_and_search_reach_the_end(void **state)
{
    (void)state;
    cl_mem x = numbered_bytes(), keys = kiln_zeros(k, KILN_UCHAR, 251);
    cl_mem ends = kiln_zeros(k, KILN_ULONG, 251);
    kiln_sort(k, x, NULL);
    assert_int_equal(count_where(x, "i && x < x[i - 1]"), 0);
    kiln_transform(k, "keys = i", KILN_VARIABLES(keys), NULL);
    kiln_search(k, x, keys, ends, KILN_SEARCH_OPTIONS(.upper = true));
    uint64_t found[251] = {0};
    kiln_read(k, ends, found, sizeof found);
    for (size_t i = 0, end = 0; i < 251; i++)
        assert_int_equal(found[i], end += times_of(i));
    kiln_release(k, x);
}

static void random_numbers_go_on_past_32_bits(void **state)
{
    (void)state;
    cl_mem x = numbered_bytes(), small = kiln_zeros(k, KILN_UCHAR, 16);
    const size_t counter = COUNT / 16 - 1;
    kiln_random(k, x, NULL);
    kiln_random(k, small, KILN_RANDOM_OPTIONS(.counter = counter));
    for (size_t i = 0; i < 16; i++)
        assert_int_equal(byte_at(x, 16 * counter + i), byte_at(small, i));
    kiln_release(k, x);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(reductions_and_histogram_count_past_32_bits),
        GROUP_TEST(scan_and_select_reach_the_end),
        GROUP_TEST(sort_and_search_reach_the_end),
        GROUP_TEST(random_numbers_go_on_past_32_bits),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
