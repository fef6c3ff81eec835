/* Launches over sizes that change, and over sizes that a driver cannot take. */
#include "runtime/fixture.h"

#include <stdlib.h>

/* A test that counts variants builds a program of its own, so that the driver compiles it anew. */
static const char source[] =
    "kernel void NAME(global int *y)\n"
    "{ size_t w = get_global_size(0), h = get_global_size(1), d = get_global_size(2);\n"
    "  y[(get_global_id(2) * h + get_global_id(1)) * w + get_global_id(0)] +=\n"
    "      w + 100 * h + 10000 * d + 1000000 * get_work_dim() + get_global_offset(0); }";

/* What the driver was last given, with zeros for its own choice. */
static size_t given[3];
static bool skips_launches;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): shorter than OpenCL's. */
STAND_IN cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                       const size_t *offset, const size_t *global,
                                       const size_t *local, cl_uint count, const cl_event *after,
                                       cl_event *event)
{
    for (cl_uint i = 0; i < 3; i++)
        given[i] = local && i < dimensions ? local[i] : 0;
    if (skips_launches)
        return clEnqueueMarkerWithWaitList(queue, count, after, event);
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count,
                                        after, event);
}

static cl_kernel pocl_kernel(const char *name, bool runs)
{
    if (!strstr(kiln_device_describe(k)->version, "PoCL"))
        skip_because("the driver is not PoCL");
    skips_launches = !runs;
    return kiln_kernel(k, kiln_program(k, source, text_of("-DNAME=%s", name)), name);
}

static size_t variants_of(const char *name)
{
    return count_files(text_of("%s/*/*/%s/*/*.so", getenv("POCL_CACHE_DIR"), name));
}

static void changing_sizes_run_exactly_with_few_variants(void **state)
{
    (void)state;
    static int y[4096];
    uint64_t seed = 1;
    for (cl_uint dimensions = 1; dimensions <= 3; dimensions++) {
        const char *name = text_of("changing%u", dimensions);
        cl_kernel kernel = pocl_kernel(name, true);
        const size_t longest[] = {COUNT_OF(y), 64, 16};
        for (int round = 0; round < 50; round++) {
            kiln_range range = {dimensions, {1, 1, 1}, {0}, {0}};
            for (cl_uint i = 0; i < dimensions; i++)
                range.global[i] = 2 + random_below(&seed, longest[dimensions - 1] - 1);
            const size_t *size = range.global;
            cl_mem buffer = kiln_zeros(k, KILN_INT, COUNT_OF(y));
            kiln_run(k, kernel, range, buffer);
            kiln_run(k, kernel, range, buffer);
            assert_int_equal(kiln_read(k, buffer, y, sizeof y), CL_SUCCESS);
            size_t sum = size[0] + 100 * size[1] + 10000 * size[2] + (size_t)1000000 * dimensions;
            for (size_t i = 0; i < COUNT_OF(y); i++)
                assert_int_equal(y[i], i < size[0] * size[1] * size[2] ? 2 * sum : 0);
        }
        assert_in_range(variants_of(name), 1, 3);
    }
}

static size_t group_for(cl_kernel kernel, kiln_range range)
{
    assert_int_equal(kiln_run(k, kernel, range, kiln_null()), CL_SUCCESS);
    return given[0];
}

static void size_that_stays_is_left_to_the_driver(void **state)
{
    (void)state;
    cl_kernel kernel = pocl_kernel("mark", false);
    assert_int_equal(group_for(kernel, kiln_1d(1000)), 0);
    assert_int_equal(group_for(kernel, kiln_1d(1001)), 1);
    assert_int_equal(group_for(kernel, kiln_1d(1000)), 0);
    assert_int_equal(group_for(kernel, kiln_grouped(kiln_1d(1000), kiln_1d(10))), 10);
    for (size_t i = 0; i < 100; i++) {
        group_for(kernel, kiln_1d(5000));
        assert_int_not_equal(group_for(kernel, kiln_1d(6000 + i)), 0);
    }
    assert_int_equal(group_for(kernel, kiln_1d(5000)), 0);
}

static void long_runs_earn_larger_groups_from_a_bounded_set(void **state)
{
    (void)state;
    cl_kernel kernel = pocl_kernel("mark", false);
    static bool is_used[1025];
    size_t used = 0;
    group_for(kernel, kiln_2d(1001, 1000));
    for (size_t n = 10000000; n < 10004000; n++) {
        size_t group = group_for(kernel, kiln_1d(n));
        assert_true(group && group < COUNT_OF(is_used) && n % group == 0);
        used += !is_used[group];
        is_used[group] = true;
    }
    assert_in_range(used, 3, 8);
    for (size_t rows = 2000; rows < 2100; rows++)
        group_for(kernel, kiln_2d(1001, rows));
    assert_int_equal(given[0], 1001);
}

static void fitted_groups_are_few_when_sizes_change(void **state)
{
    (void)state;
    cl_kernel kernel = pocl_kernel("mark", false);
    static bool is_used[257];
    size_t used = 0;
    for (size_t n = 1000; n < 2000; n++) {
        size_t group = group_for(kernel, kiln_fitted(k, kernel, kiln_1d(n)));
        assert_int_equal(n % group, 0);
        used += !is_used[group];
        is_used[group] = true;
    }
    assert_in_range(used, 2, 10);
}

static void more_groups_than_the_driver_can_number_are_refused(void **state)
{
    (void)state;
    cl_kernel kernel = pocl_kernel("mark", false);
    const size_t limit = (size_t)1 << 32, prime = limit + 15;
    const kiln_range refused[] = {kiln_grouped(kiln_1d(limit), kiln_1d(1)), kiln_1d(prime),
                                  kiln_1d(limit << 20),
                                  kiln_grouped(kiln_3d(4096, 4096, 4096), kiln_3d(2, 2, 2))};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        kiln_run(k, kernel, refused[i], kiln_null());
        assert_failed(k, CL_INVALID_GLOBAL_WORK_SIZE, "above the driver's limit of 4294967295");
    }
    kiln_run(k, kernel, kiln_2d(limit, limit), kiln_null());
    assert_failed(k, CL_INVALID_GLOBAL_WORK_SIZE, "more than a size_t can count");
    assert_int_equal(group_for(kernel, kiln_grouped(kiln_1d(limit - 1), kiln_1d(1))), 1);
    assert_true(group_for(kernel, kiln_1d(2 * limit)) > 2);
}

/* PoCL 3.1 ends the process if three of these overlap. */
static void growing_launches_on_many_queues_all_run(void **state)
{
    (void)state;
    cl_kernel kernel = pocl_kernel("mark", true);
    const size_t first = 100001, rounds = 40;
    cl_command_queue queues[6];
    cl_mem buffers[COUNT_OF(queues)];
    int sums[COUNT_OF(queues)] = {0};
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        queues[i] = kiln_queue_create(k, NULL);
        buffers[i] = kiln_zeros(k, KILN_INT, 2 * first);
    }
    for (size_t round = 0, n = first; round < rounds; round++, kiln_wait(k))
        for (size_t i = 0; i < COUNT_OF(queues); i++, n += 2) {
            kiln_run_when(k, KILN_ASYNC(.queue = queues[i]), kernel, kiln_1d(n), buffers[i]);
            sums[i] += (int)n + 1010100;
        }
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        int sum = 0;
        kiln_read(k, buffers[i], &sum, sizeof sum);
        assert_int_equal(sum, sums[i]);
    }
}

int main(void)
{
    setenv("POCL_MAX_PTHREAD_COUNT", "8", 1); /* so that launches overlap on any machine */
    const struct CMUnitTest tests[] = {
        KILN_TEST(changing_sizes_run_exactly_with_few_variants),
        KILN_TEST(size_that_stays_is_left_to_the_driver),
        KILN_TEST(long_runs_earn_larger_groups_from_a_bounded_set),
        KILN_TEST(fitted_groups_are_few_when_sizes_change),
        KILN_TEST(more_groups_than_the_driver_can_number_are_refused),
        KILN_TEST(growing_launches_on_many_queues_all_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
