/* Every primitive against a host loop, with seeded counts, types and values. TEST_SEEDS gives the
 * number of seeds, from TEST_FIRST_SEED on; ten give each variant every type. */
#include "primitives/checks.h"

#include <stdlib.h>

static void check_family(kiln_kernel_family family, unsigned quick_share)
{
    const char *seeds = getenv("TEST_SEEDS"), *first = getenv("TEST_FIRST_SEED");
    uint64_t start = first ? strtoull(first, NULL, 10) : 0;
    kiln_primitives_use(k, family);
    for (uint64_t seed = start; seed < start + (seeds ? strtoull(seeds, NULL, 10) : 1); seed++)
        checks_run(
            (struct rounds){seed + family, seeds ? 600000 : 100000, 7, seeds ? 1 : quick_share});
}

static bool best_is_portable(void)
{
    const kiln_device_info *device = kiln_device_describe(k);
    return !device->takes_ptx && (device->limits_loops || !(device->type & CL_DEVICE_TYPE_CPU));
}

static void best_kernels_match_host_loops(void **state)
{
    (void)state;
    if (best_is_portable())
        skip_because("the portable kernels are the best on this device");
    check_family(KILN_KERNELS_BEST, 1);
}

/* A CPU's compiler takes long over their barriers. */
static void portable_kernels_match_host_loops(void **state)
{
    (void)state;
    check_family(KILN_KERNELS_PORTABLE, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(best_kernels_match_host_loops),
        GROUP_TEST(portable_kernels_match_host_loops),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
