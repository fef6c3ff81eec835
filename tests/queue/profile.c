/* The summary of kernels and transfers. */
#include "queue/digits.h"

#include <malloc.h>
#include <math.h>

static const kiln_profile_row *row_named(const char *name)
{
    const kiln_profile_row *const *rows = kiln_profile(k);
    assert_fine(k);
    while (*rows && strcmp((*rows)->name, name) != 0)
        rows++;
    assert_non_null(*rows);
    return *rows;
}

static void rows_add_up_the_events(void **state)
{
    (void)state;
    reopen(KILN_OPTIONS(.profile = true));
    struct digits digits = digits_make(k);
    double total = 0, least = INFINITY, most = 0;
    for (int digit = 1; digit <= 3; digit++) {
        cl_event event;
        digits_append(digits, digit, KILN_ASYNC(.event = &event));
        double seconds = kiln_event_seconds(k, event);
        total += seconds;
        least = fmin(least, seconds);
        most = fmax(most, seconds);
    }
    kiln_marker(k, NULL);
    assert_int_equal(digits_read(digits) + digits_read(digits), 246);

    const kiln_profile_row *kernel = row_named("append"), *read = row_named("kiln_read");
    assert_true(kernel->is_kernel && kernel->count == 3 && kernel->timed_count == 3);
    assert_true(kernel->total_seconds == total && kernel->mean_seconds == total / 3);
    assert_true(kernel->min_seconds == least && kernel->max_seconds == most);
    assert_true(!read->is_kernel && read->count == 2 && read->bytes == 8);
    assert_true(read->bytes_per_second == 8 / read->total_seconds);
    const kiln_profile_row *const *rows = kiln_profile(k);
    assert_true(rows[0]->total_seconds >= rows[1]->total_seconds && !rows[2]);
    assert_contains(kiln_profile_text(k), text_of("append    %9d %11.3f", 3, total * 1e3));

    kiln_profile_reset(k);
    assert_null(kiln_profile(k)[0]);
}

static void launch_many(struct digits digits, int count)
{
    for (int i = 1; i <= count; i++) {
        kiln_run(k, digits.append, kiln_1d(1), digits.number, 0);
        /* Behind Kiln's back, so that it has to tidy up unprompted. */
        if (i % 100 == 0)
            clFinish(kiln_queue(k));
    }
}

static void memory_does_not_grow_with_launches(void **state)
{
    (void)state;
    reopen(KILN_OPTIONS(.profile = true));
    struct digits digits = digits_make(k);
    launch_many(digits, 1000);
    size_t before = mallinfo2().uordblks;
    launch_many(digits, 20000);
    assert_true(mallinfo2().uordblks < before + 500000);
    assert_int_equal(row_named("append")->count, 21000);
}

static void adopted_queue_without_profiling_is_counted(void **state)
{
    (void)state;
    kiln *plain = k;
    k = kiln_open(KILN_OPTIONS(.queue = kiln_queue(plain), .profile = true, .trace = "t.json"));
    kiln_close(plain);
    digits_append(digits_make(k), 1, NULL);
    const kiln_profile_row *row = row_named("append");
    assert_true(row->count == 1 && row->timed_count == 0);
    assert_contains(kiln_profile_text(k), "1           -");
}

static void summary_needs_the_option(void **state)
{
    (void)state;
    assert_null(kiln_profile(k));
    assert_string_equal(kiln_profile_text(k), "");
    assert_failed(k, CL_INVALID_OPERATION, "not opened with .profile");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(rows_add_up_the_events),
        KILN_TEST(memory_does_not_grow_with_launches),
        KILN_TEST(adopted_queue_without_profiling_is_counted),
        KILN_TEST(summary_needs_the_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
