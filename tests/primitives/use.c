/* The primitives as a program uses them: spellings, chains, views, and hard numbers. */
#include "runtime/group.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define ARRAY(type, ...) kiln_array(k, ((type[]){__VA_ARGS__}), COUNT_OF(((type[]){__VA_ARGS__})))

#define assert_holds(buffer, type, ...)                                                            \
    do {                                                                                           \
        const type expected[] = {__VA_ARGS__};                                                     \
        type found[COUNT_OF(expected)];                                                            \
        kiln_read(k, buffer, found, sizeof found);                                                 \
        assert_fine(k);                                                                            \
        assert_memory_equal(found, expected, sizeof found);                                        \
    } while (0)

static void shortest_spellings_work(void **state)
{
    (void)state;
    cl_mem x = ARRAY(float, 0.75F, 0.25F, 2), out = kiln_zeros(k, KILN_FLOAT, 3);
    float total = 0;
    size_t kept = 0;
    kiln_reduce(k, x, &total, NULL);
    assert_true(total == 3);
    kiln_scan(k, x, out, NULL);
    assert_holds(out, float, 0.75F, 1, 3);
    kiln_select(k, x, out, "x > 0.5f", &kept, NULL);
    assert_holds(out, float, 0.75F, 2, 3);
    assert_int_equal(kept, 2);
    cl_mem keys = ARRAY(float, 3, 1, 2), v = ARRAY(int, 30, 10, 20);
    kiln_sort(k, x, NULL);
    assert_holds(x, float, 0.25F, 0.75F, 2);
    kiln_sort(k, keys, KILN_SORT_OPTIONS(.values = v));
    assert_holds(v, int, 10, 20, 30);
}

static void transform_scatters_and_changes_structs(void **state)
{
    (void)state;
    typedef struct {
        float place, speed;
    } body;
    cl_mem bodies = ARRAY(body, {1, 2}, {3, 4}), out = kiln_zeros(k, KILN_INT, 3);
    const body wind = {0, 1};
    kiln_transform(
        k, "b.place += (b.speed + wind.speed) * span; out[to] = b.place",
        KILN_NAMED("body b, body wind, to, out", bodies, kiln_struct(wind), ARRAY(int, 2, 0), out),
        KILN_TRANSFORM_OPTIONS(.source = "#define span 2\n#define tile oops\n#define real float\n"
                                         "typedef struct { real place, speed; } body;"));
    assert_holds(bodies, body, {7, 2}, {13, 4});
    assert_holds(out, int, 13, 0, 7);
}

static void padded_struct_is_right_or_refused(void **state)
{
    (void)state;
    typedef struct {
        int32_t count;
        int64_t sum;
    } tally;
    tally total = {0};
    kiln_reduce(k, ARRAY(tally, {1, 2}, {1, 3}, {1, 4}, {1, 5}, {1, 6}), &total,
                KILN_REDUCE_OPTIONS(.combine = "(tally){a.count + b.count, a.sum + b.sum}",
                                    .identity = "(tally){0, 0}", .type_name = "tally",
                                    .source = "typedef struct { int count; long sum; } tally;"));
    if (kiln_device_describe(k)->miscompiles_padding)
        assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "padding struct 'tally' with 4 bytes");
    else
        assert_true(total.count == 5 && total.sum == 20);
}

static void statements_may_loop_and_return(void **state)
{
    (void)state;
    cl_mem y = ARRAY(int, 1, 2, 3), weights = ARRAY(int, 10, 100);
    kiln_transform(k, "for (int i = 0; i < 2; i++) { y += weights[i]; STOP_IF(y == 12); }",
                   KILN_VARIABLES(y, weights),
                   KILN_TRANSFORM_OPTIONS(.source = "#define STOP_IF(c) if (c) return"));
    assert_holds(y, int, 111, 12, 113);
}

static void variables_may_have_names_that_kiln_uses(void **state)
{
    (void)state;
    const int i = 1, max = 7;
    cl_mem weights = ARRAY(int, 10, 100);
    int greatest = 0;
    kiln_reduce(k, ARRAY(int, 1, 9, 3), &greatest,
                KILN_REDUCE_OPTIONS(.operation = KILN_MAX, .map = "min(x, max) * weights[i]",
                                    .variables = KILN_VARIABLES(i, max, weights)));
    assert_fine(k);
    assert_int_equal(greatest, 700);
}

static void chain_waits_only_at_its_end(void **state)
{
    (void)state;
    cl_mem x = ARRAY(float, 1, 3), total = kiln_zeros(k, KILN_FLOAT, 1);
    cl_event gate = clCreateUserEvent(kiln_context(k), NULL), done = NULL;
    cl_command_queue queue = kiln_queue_create(k, NULL);
    kiln_reduce_to(k, x, total,
                   KILN_REDUCE_OPTIONS(.when = KILN_ASYNC(KILN_AFTER(gate), .queue = queue)));
    kiln_transform(k, "x /= total[0]", KILN_VARIABLES(x, total),
                   KILN_TRANSFORM_OPTIONS(.when = KILN_ASYNC(.queue = queue, .event = &done)));
    assert_fine(k);
    cl_int status = CL_COMPLETE;
    clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    assert_true(status > CL_COMPLETE);
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_int_equal(clWaitForEvents(1, &done), CL_SUCCESS);
    assert_holds(x, float, 0.25F, 0.75F);
    clReleaseEvent(gate);
}

static size_t programs_made;

STAND_IN cl_program clCreateProgramWithSource(cl_context context, cl_uint count,
                                              const char **strings, const size_t *lengths,
                                              cl_int *errcode_ret)
{
    programs_made++;
    return REAL(clCreateProgramWithSource)(context, count, strings, lengths, errcode_ret);
}

static void new_value_or_count_builds_nothing(void **state)
{
    (void)state;
    size_t before = programs_made, after_first = 0;
    for (int a = 1; a < 4; a++) {
        cl_mem y = kiln_zeros(k, KILN_INT, (size_t)1 << 6 * a);
        kiln_transform(k, "y = a + i", KILN_VARIABLES(a, y), NULL);
        assert_holds(y, int, a, a + 1);
        after_first = after_first ? after_first : programs_made;
    }
    assert_true(after_first > before);
    assert_int_equal(programs_made, after_first);
}

static void view_and_unaligned_host_memory_work(void **state)
{
    (void)state;
    float *host = (float *)scratch_keep(calloc(5001, sizeof *host)) + 1;
    cl_mem x = kiln_buffer_create(
        k, KILN_BUFFER_OPTIONS(.type = KILN_FLOAT, .count = 5000, .backed_by = host));
    cl_mem part = kiln_sub_buffer(k, x, 4096, 3000 * sizeof *host);
    float total = 0;
    kiln_primitives_use(k, KILN_KERNELS_PORTABLE);
    kiln_transform(k, "part = 2", KILN_VARIABLES(part), NULL);
    kiln_primitives_use(k, KILN_KERNELS_BEST);
    kiln_reduce(k, x, &total, NULL);
    assert_true(total == 6000);
    kiln_release(k, part);
    kiln_release(k, x);
}

static void float_sums_are_accurate_and_repeat(void **state)
{
    (void)state;
    const size_t count = 20000003;
    float *x = scratch_keep(malloc(count * sizeof *x)),
          *first = scratch_keep(malloc(count * sizeof *x));
    uint64_t seed = 5;
    double exact = 0;
    for (size_t i = 0; i < count; i++)
        exact += x[i] = (float)random_below(&seed, 1000) / 999;
    cl_mem input = kiln_array(k, x, count), out = kiln_zeros(k, KILN_FLOAT, count);
    float totals[3] = {0};
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        kiln_reduce(k, input, &totals[i], NULL);
        kiln_scan(k, input, out, NULL);
        kiln_read(k, out, i ? x : first, count * sizeof *x);
        assert_true(totals[i] == totals[0]);
        if (i)
            assert_memory_equal(x, first, count * sizeof *x);
    }
    assert_true(fabs(totals[0] / exact - 1) < 2e-6 && fabs(first[count - 1] / exact - 1) < 2e-6);
    kiln_release(k, input);
    kiln_release(k, out);
}

static void norm_neither_overflows_nor_underflows(void **state)
{
    (void)state;
    const float scales[] = {1, 1e37F, 1e-37F, 3e11F, 2.5e-16F, 0};
    float norm = -1;
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        const float sides[] = {3 * scales[i], 0, -4 * scales[i]};
        kiln_reduce(k, kiln_array(k, sides, 3), &norm, KILN_REDUCE_OPTIONS(.operation = KILN_NORM));
        assert_true(fabsf(norm - 5 * scales[i]) <= 20 * FLT_EPSILON * scales[i]);
    }
    kiln_reduce(k, ARRAY(float, 1e30F, NAN), &norm, KILN_REDUCE_OPTIONS(.operation = KILN_NORM));
    assert_true(isnan(norm));
}

static void minimum_by_key_passes_over_a_leading_nan(void **state)
{
    (void)state;
    cl_mem x = ARRAY(float, NAN, 2, NAN);
    kiln_scan(k, x, x, KILN_SCAN_OPTIONS(.operation = KILN_MIN, .keys = ARRAY(int, 1, 1, 2)));
    assert_holds(x, float, INFINITY, 2, INFINITY);
}

static void map_widens_a_dot_product(void **state)
{
    (void)state;
    cl_mem y = ARRAY(int, 2000000000, 2000000000);
    int64_t dot = 0;
    kiln_reduce(k, ARRAY(int, 3, 4), &dot,
                KILN_REDUCE_OPTIONS(.map = "(long)x * y", .variables = KILN_VARIABLES(y)));
    assert_int_equal(dot, 14000000000);
}

static void wide_integers_fall_in_their_exact_bins(void **state)
{
    (void)state;
    const uint64_t third = UINT64_MAX / 3;
    const uint64_t edges[] = {0, third, third + 1, 2 * third, 2 * third + 1, UINT64_MAX};
    cl_mem x = kiln_array(k, edges, COUNT_OF(edges));
    cl_mem counts = kiln_zeros(k, KILN_UINT, 3);
    kiln_histogram(k, x, counts, KILN_HISTOGRAM_OPTIONS(.high = 0x1p64));
    assert_holds(counts, uint32_t, 2, 2, 2);
    kiln_histogram(k, ARRAY(int, -1, 0, 2, 2, 3), counts, NULL);
    assert_holds(counts, uint32_t, 1, 0, 2);
}

static void inconsistent_order_loses_no_key(void **state)
{
    (void)state;
    enum {
        COUNT = 70000
    };
    float *keys = scratch_keep(malloc(COUNT * sizeof *keys));
    uint64_t seed = 9;
    for (size_t i = 0; i < COUNT; i++)
        keys[i] = i % 3 ? (float)random_below(&seed, 1000) : NAN;
    cl_mem permutation = kiln_zeros(k, KILN_UINT, COUNT);
    kiln_sort(k, kiln_array(k, keys, COUNT),
              KILN_SORT_OPTIONS(.less = "a < b", .permutation = permutation));
    uint32_t *indexes = scratch_keep(calloc(COUNT, sizeof *indexes));
    bool *seen = scratch_keep(calloc(COUNT, sizeof *seen));
    kiln_read(k, permutation, indexes, COUNT * sizeof *indexes);
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(indexes[i] < COUNT && !seen[indexes[i]]);
        seen[indexes[i]] = true;
    }
}

static void scratch_memory_is_small_and_reused(void **state)
{
    (void)state;
    const size_t count = 1 << 21, size = 4 * count;
    kiln *own = kiln_open(KILN_OPTIONS(.context = kiln_context(k)));
    cl_mem x = kiln_zeros(own, KILN_FLOAT, count);
    kiln_scan(own, x, x, NULL);
    assert_in_range(kiln_scratch_size(own), 1, size / 100);
    kiln_sort(own, x, NULL);
    uint64_t used = kiln_scratch_size(own);
    assert_in_range(used, size, size + size / 20);
    kiln_sort(own, x, NULL);
    assert_int_equal(kiln_scratch_size(own), used);
    assert_fine(own);
    kiln_close(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(shortest_spellings_work),
        GROUP_TEST(transform_scatters_and_changes_structs),
        GROUP_TEST(padded_struct_is_right_or_refused),
        GROUP_TEST(statements_may_loop_and_return),
        GROUP_TEST(variables_may_have_names_that_kiln_uses),
        GROUP_TEST(chain_waits_only_at_its_end),
        GROUP_TEST(new_value_or_count_builds_nothing),
        GROUP_TEST(view_and_unaligned_host_memory_work),
        GROUP_TEST(float_sums_are_accurate_and_repeat),
        GROUP_TEST(norm_neither_overflows_nor_underflows),
        GROUP_TEST(minimum_by_key_passes_over_a_leading_nan),
        GROUP_TEST(map_widens_a_dot_product),
        GROUP_TEST(wide_integers_fall_in_their_exact_bins),
        GROUP_TEST(inconsistent_order_loses_no_key),
        GROUP_TEST(scratch_memory_is_small_and_reused),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
