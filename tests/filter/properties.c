/* Random frames through the filter's variants. Each of those costs a compile, so only a few are
 * always tried. TEST_SEEDS=N adds N random ones. */
#include "filter/trial.h"

#include <stdlib.h>

#define GPU CL_DEVICE_TYPE_GPU
#define CPU CL_DEVICE_TYPE_CPU

static void check_variant(struct variant variant, uint64_t *seed)
{
    size_t channels = variant.channels, width = variant.width, height = variant.height;
    /* The last two have groups that meet no edge, and rows longer than a CPU's span. */
    const size_t sizes[][2] = {{1, 1},
                               {2, 3},
                               {width / 2 + 1, height / 2 + 1},
                               {1, 3 * height + 40},
                               {32, height + 9},
                               {37 + random_below(seed, 200), 1 + random_below(seed, 50)},
                               {1100 / channels + 2 * width + random_below(seed, 16),
                                2 * height + 100 + random_below(seed, 16)},
                               {4200 / channels + random_below(seed, 16), 5}};
    size_t route = random_below(seed, ROUTE_COUNT);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (kiln_border border = 0; border <= KILN_BORDER_ZERO; border++) {
            enum content content = (i + border) % CONTENT_COUNT;
            trial_run((struct trial){variant, sizes[i][0], sizes[i][1], border,
                                     route++ % ROUTE_COUNT, content},
                      seed);
            scratch_leave(NULL);
        }
}

static void check_all(const struct variant *variants, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check_variant(variants[i], &(uint64_t){i + 1});
}

static void cpu_kernels_match_the_loop(void **state)
{
    (void)state;
    const struct variant variants[] = {
        {CPU, KILN_FLOAT, 1, 3, 5, .anchor_x = 1},
        {CPU, KILN_UCHAR, 4, 4, 2, .anchor_x = 3, .is_separable = true, .keeps_alpha = true},
        {CPU, KILN_USHORT, 3, 63, 63, .anchor_x = 31},
        {CPU, KILN_FLOAT, 2, 6, 1, .anchor_x = 0}};
    check_all(variants, COUNT_OF(variants));
}

static void gpu_kernels_match_the_loop(void **state)
{
    (void)state;
    const struct variant variants[] = {
        {GPU, KILN_FLOAT, 1, 3, 3, .anchor_x = 1},
        {GPU, KILN_UCHAR, 3, 2, 3, .anchor_x = 1, .is_separable = true, .is_unaligned = true},
        {GPU, KILN_USHORT, 2, 3, 18, .anchor_x = 0, .is_separable = true, .keeps_alpha = true},
        {GPU, KILN_FLOAT, 1, 34, 9, .anchor_x = 21, .is_unaligned = true},
        {GPU, KILN_UCHAR, 4, 1, 4, .anchor_x = 0, .keeps_alpha = true}};
    check_all(variants, COUNT_OF(variants));
}

static void columns_that_loop_match_the_loop(void **state)
{
    (void)state;
    const struct variant variants[] = {
        {GPU, KILN_UCHAR, 3, 5, 8, .anchor_x = 2, .is_separable = true},
        {GPU, KILN_USHORT, 1, 2, 8, .anchor_x = 1, .to_type = KILN_FLOAT},
        {GPU, KILN_USHORT, 1, 13, 8, .anchor_x = 1, .to_type = KILN_FLOAT}};
    check_all(variants, COUNT_OF(variants));
}

static void boxes_match_the_loop(void **state)
{
    (void)state;
    const struct variant variants[] = {
        {CPU, KILN_UCHAR, 4, 9, 4, .anchor_x = 4, .weights_by_alpha = true},
        {CPU, KILN_UCHAR, 4, 3, 5, .anchor_x = 1, .keeps_alpha = true},
        {CPU, KILN_FLOAT, 1, 21, 1, .anchor_x = 3},
        {GPU, KILN_UCHAR, 3, 47, 40, .anchor_x = 23, .is_separable = true},
        {GPU, KILN_UCHAR, 4, 18, 2, .anchor_x = 17, .is_separable = true, .weights_by_alpha = true},
        {GPU, KILN_FLOAT, 2, 3, 39, .anchor_x = 0, .is_separable = true, .is_unaligned = true}};
    check_all(variants, COUNT_OF(variants));
}

static void colours_are_weighted_by_alpha(void **state)
{
    (void)state;
    const struct variant variants[] = {
        {CPU, KILN_UCHAR, 4, 3, 3, .anchor_x = 1, .is_separable = true, .weights_by_alpha = true},
        {CPU, KILN_FLOAT, 2, 2, 2, .keeps_alpha = true, .weights_by_alpha = true},
        {GPU, KILN_UCHAR, 4, 2, 8, .anchor_x = 1, .is_separable = true, .weights_by_alpha = true},
        {GPU, KILN_USHORT, 2, 3, 1, .anchor_x = 1, .is_unaligned = true, .to_type = KILN_FLOAT,
         .weights_by_alpha = true}};
    check_all(variants, COUNT_OF(variants));
}

static void results_may_have_another_type(void **state)
{
    (void)state;
    const struct variant variants[] = {
        {CPU, KILN_USHORT, 1, 3, 1, .anchor_x = 1, .to_type = KILN_SHORT},
        {GPU, KILN_FLOAT, 3, 2, 1, .to_type = KILN_UCHAR, .is_absolute = true}};
    check_all(variants, COUNT_OF(variants));
}

static void doubles_keep_their_precision(void **state)
{
    (void)state;
    if (!kiln_device_describe(k)->has_double)
        skip_because("the device has no double precision");
    const struct variant variants[] = {
        {CPU, KILN_DOUBLE, 1, 3, 2, .anchor_x = 1},
        {GPU, KILN_DOUBLE, 4, 2, 8, .is_separable = true, .weights_by_alpha = true}};
    check_all(variants, COUNT_OF(variants));
}

static struct variant random_variant(uint64_t *seed)
{
    static const kiln_type types[] = {KILN_UCHAR, KILN_USHORT, KILN_FLOAT, KILN_DOUBLE};
    static const size_t sides[] = {1, 1, 2, 3, 3, 4, 5, 7, 8, 9, 15, 16, 17, 18, 33, 63};
    struct variant variant = {.tuned_for = random_below(seed, 2) ? GPU : CPU};
    size_t type_count = COUNT_OF(types) - !kiln_device_describe(k)->has_double;
    variant.type = types[random_below(seed, type_count)];
    if (random_below(seed, 2))
        variant.to_type =
            random_below(seed, 5) ? types[random_below(seed, type_count)] : KILN_SHORT;
    variant.is_absolute = random_below(seed, 4) == 0;
    variant.channels = 1 + (unsigned)random_below(seed, 4);
    variant.width = sides[random_below(seed, COUNT_OF(sides))];
    variant.height = sides[random_below(seed, COUNT_OF(sides))];
    variant.anchor_x = random_below(seed, variant.width);
    variant.is_separable = variant.width > 1 && variant.height > 1 && random_below(seed, 2);
    variant.keeps_alpha = variant.channels % 2 == 0 && random_below(seed, 2);
    variant.weights_by_alpha = variant.channels % 2 == 0 && random_below(seed, 3);
    variant.is_unaligned = variant.tuned_for == GPU && random_below(seed, 2);
    return variant;
}

static uint64_t wanted_seeds(void)
{
    const char *wanted = getenv("TEST_SEEDS");
    if (!wanted)
        skip_because("these variants are tried when TEST_SEEDS is set");
    return wanted ? strtoull(wanted, NULL, 10) : 0;
}

static void random_variants_match_the_loop(void **state)
{
    (void)state;
    for (uint64_t round = wanted_seeds(); round > 0; round--) {
        uint64_t seed = round * 1000;
        check_variant(random_variant(&seed), &seed);
    }
}

static void largest_weights_match_the_loop(void **state)
{
    (void)state;
    uint64_t seed = wanted_seeds();
    cl_device_type own = kiln_device_describe(k)->type & CPU ? CPU : GPU;
    check_variant((struct variant){own, KILN_FLOAT, 1, 128, 128, .anchor_x = 64}, &seed);
    check_variant(
        (struct variant){own, KILN_UCHAR, 4, 255, 255, .anchor_x = 254, .is_separable = true},
        &seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(cpu_kernels_match_the_loop),     GROUP_TEST(gpu_kernels_match_the_loop),
        GROUP_TEST(colours_are_weighted_by_alpha),  GROUP_TEST(results_may_have_another_type),
        GROUP_TEST(doubles_keep_their_precision),   GROUP_TEST(random_variants_match_the_loop),
        GROUP_TEST(largest_weights_match_the_loop), GROUP_TEST(columns_that_loop_match_the_loop),
        GROUP_TEST(boxes_match_the_loop),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
