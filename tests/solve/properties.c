/* Random systems of awkward sizes, in every layout, type and tuning. TEST_SEEDS=N tries more. */
#include "solve/layouts.h"

#include <stdlib.h>

static const size_t sizes[] = {1,  2,   3,   7,   15,  16,  17,  31,   63,  64,
                               65, 127, 129, 255, 256, 257, 521, 1031, 2053};

/* Longer than a block of either tuning. */
#define LONG_ROW 40000

/* The GPU's dense kernel is built anew for each range of sizes and for rows that are not aligned,
 * and a CPU is slow to compile it. So there the variants are left to Oclgrind, unless asked for. */
static bool tries_every_variant(void)
{
    return getenv("TEST_SEEDS") || !(kiln_device_describe(k)->type & CL_DEVICE_TYPE_CPU);
}

static void check_methods(struct layout layout, uint64_t *seed)
{
    layout_check(layout, KILN_METHOD_JACOBI, 1 + random_below(seed, 12), seed);
    for (kiln_method method = KILN_METHOD_JACOBI; method <= KILN_METHOD_GMRES; method++)
        layout_check(layout, method, 0, seed);
    scratch_leave(NULL);
}

static void for_each_seed(void (*check)(struct layout, uint64_t *), struct layout layout)
{
    const char *wanted = getenv("TEST_SEEDS");
    for (uint64_t round = wanted ? strtoull(wanted, NULL, 10) : 1; round > 0; round--) {
        uint64_t seed = round * 1000 + layout.type + layout.tuned_for;
        check(layout, &seed);
    }
}

static void for_each_kind(void (*check)(struct layout, uint64_t *))
{
    for_each_seed(check, (struct layout){.type = KILN_FLOAT, .tuned_for = CL_DEVICE_TYPE_GPU});
    for_each_seed(check, (struct layout){.type = KILN_DOUBLE, .tuned_for = CL_DEVICE_TYPE_CPU});
    for_each_seed(check, (struct layout){.type = KILN_FLOAT, .tuned_for = CL_DEVICE_TYPE_CPU});
    if (tries_every_variant())
        for_each_seed(check, (struct layout){.type = KILN_DOUBLE, .tuned_for = CL_DEVICE_TYPE_GPU});
}

static void check_dense(struct layout layout, uint64_t *seed)
{
    bool is_free = layout.tuned_for == CL_DEVICE_TYPE_CPU || tries_every_variant();
    for (size_t i = 0; i < COUNT_OF(sizes) && sizes[i] <= (tries_every_variant() ? 2053
                                                           : is_free             ? 521
                                                                                 : 127);
         i++) {
        layout.n = sizes[i];
        layout.gap = random_below(seed, 2) * random_below(seed, 9);
        layout.augmented = random_below(seed, 2);
        layout.home = is_free ? (enum home)random_below(seed, 3) : IN_HOST_MEMORY;
        check_methods(layout, seed);
    }
}

static void dense_systems_are_solved(void **state)
{
    (void)state;
    for_each_kind(check_dense);
}

static void check_sparse(struct layout layout, uint64_t *seed)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        layout.n = sizes[i];
        layout.longest = 1 + random_below(seed, 600);
        layout.home = (enum home)random_below(seed, 3);
        check_methods(layout, seed);
    }
    layout.n = 20011;
    check_methods(layout, seed);
}

static void sparse_systems_with_unsorted_and_repeated_entries_are_solved(void **state)
{
    (void)state;
    for_each_kind(check_sparse);
}

static void check_long_rows(struct layout layout, uint64_t *seed)
{
    if (!tries_every_variant() && layout.type == KILN_FLOAT &&
        layout.tuned_for == CL_DEVICE_TYPE_CPU)
        return;
    for (layout.n = 2; layout.n < 5000; layout.n *= 47) {
        layout.longest = LONG_ROW + random_below(seed, 100);
        layout.home = (enum home)random_below(seed, 3);
        check_methods(layout, seed);
    }
}

static void rows_longer_than_a_block_are_added_up(void **state)
{
    (void)state;
    for_each_kind(check_long_rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(dense_systems_are_solved),
        GROUP_TEST(sparse_systems_with_unsorted_and_repeated_entries_are_solved),
        GROUP_TEST(rows_longer_than_a_block_are_added_up),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
