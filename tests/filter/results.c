/* Results that are worked out by hand: edges, alpha, boxes and doubles. Most weights are 3 by 3,
 * because each shape costs a compile. */
#include "filter/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROW(input, output, ...)                                                                    \
    KILN_FRAME(.type = KILN_TYPE_OF(input), .to_type = KILN_TYPE_OF(output), .height = 1,          \
               .from_array = KILN_INPUT(input), .to_array = KILN_OUTPUT(output), __VA_ARGS__)

#define assert_row(found, type, ...)                                                               \
    assert_memory_equal(found, ((type[]){__VA_ARGS__}), sizeof((type[]){__VA_ARGS__}))

static size_t largest_buffer;

STAND_IN cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                               cl_int *errcode_ret)
{
    largest_buffer = size > largest_buffer ? size : largest_buffer;
    return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
}

static void apply(const char *preset, const kiln_frame *frame)
{
    kiln_filter *filter = kiln_filter_create(k, KILN_FILTER_OPTIONS(.preset = preset));
    kiln_filter_apply(k, filter, frame, NULL);
    assert_fine(k);
    kiln_release(k, filter);
}

static void edge_presets_keep_both_edges(void **state)
{
    (void)state;
    const uint8_t row[] = {0, 0, 50, 50, 0, 0};
    uint8_t bytes[6];
    float floats[6];
    apply("sobel", ROW(row, floats, .width = 6));
    assert_row(floats, float, 0, 200, 200, -200, -200, 0);
    apply("sobel", ROW(row, bytes, .width = 6));
    assert_row(bytes, uint8_t, 0, 200, 200, 200, 200, 0);
    apply("laplacian", ROW(row, bytes, .width = 6));
    assert_row(bytes, uint8_t, 0, 50, 50, 50, 50, 0);
    apply("sobel", ROW(row, bytes, .width = 6, .absolute = KILN_OFF));
    assert_row(bytes, uint8_t, 0, 200, 200, 0, 0, 0);
    apply("sharpen", ROW(row, bytes, .width = 6));
    assert_row(bytes, uint8_t, 0, 0, 100, 100, 0, 0);
}

#define GREY_AND_ALPHA .width = 4, .channels = 2

static void invisible_colours_reach_no_visible_pixel(void **state)
{
    (void)state;
    const uint8_t row[] = {90, 255, 90, 255, 240, 0, 30, 0};
    uint8_t found[8];
    apply("box", ROW(row, found, GREY_AND_ALPHA, .weight_by_alpha = KILN_ON));
    assert_row(found, uint8_t, 90, 255, 90, 170, 90, 85, 100, 0);
    apply("box", ROW(row, found, GREY_AND_ALPHA, .keeps_alpha = true));
    assert_row(found, uint8_t, 90, 255, 90, 255, 90, 0, 100, 0);
    apply("sharpen", ROW(row, found, GREY_AND_ALPHA, .weight_by_alpha = KILN_ON));
    assert_row(found, uint8_t, 90, 255, 90, 255);
    assert_true(found[5] == 0 && found[7] == 0);
}

static void invisible_floats_may_be_anything(void **state)
{
    (void)state;
    const float row[] = {0.5F, 1, 0.5F, 1, NAN, 0, 1e30F, 0};
    float found[8];
    apply("box", ROW(row, found, GREY_AND_ALPHA, .weight_by_alpha = KILN_ON));
    for (size_t x = 0; x < 3; x++)
        assert_true(fabsf(found[2 * x] - 0.5F) < 1e-6F);
    assert_true(found[1] == 1 && found[6] == 0 && found[7] == 0);
    apply("sharpen:0", ROW(row, found, GREY_AND_ALPHA, .weight_by_alpha = KILN_ON));
    assert_memory_equal(found, row, sizeof row);
}

/* Padding in the place of alpha is often 0. */
static void constant_alpha_of_0_or_255_leaves_the_colours_as_without_it(void **state)
{
    (void)state;
    const char *const presets[] = {"box", "gaussian:0.3", "sharpen:0.5", "emboss"};
    uint8_t grey[500], wanted[500], row[1000], found[1000];
    uint64_t seed = 1;
    for (size_t i = 0; i < 2 * COUNT_OF(presets); i++) {
        for (size_t x = 0; x < COUNT_OF(grey); x++) {
            row[2 * x] = grey[x] = (uint8_t)random_below(&seed, 256);
            row[2 * x + 1] = i % 2 ? 255 : 0;
        }
        apply(presets[i / 2], ROW(grey, wanted, .width = COUNT_OF(grey)));
        apply(presets[i / 2],
              ROW(row, found, .width = COUNT_OF(grey), .channels = 2, .keeps_alpha = true));
        for (size_t x = 0; x < COUNT_OF(grey); x++)
            assert_int_equal(found[2 * x], wanted[x]);
    }
}

static void doubles_meet_weights_of_their_own_precision(void **state)
{
    (void)state;
    if (!kiln_device_describe(k)->has_double)
        skip_because("the device has no double precision");
    const double row[] = {1e9, 1e9 + 3, 1e9 + 9};
    double found[3];
    kiln_filter *filter = kiln_filter_create(k, KILN_FILTER_OPTIONS(.preset = "box"));
    kiln_filter_apply(k, filter, ROW(row, found, .width = 3), NULL);
    assert_true(fabs(found[1] - (1e9 + 4)) < 1e-6);

    const double nearly_separable[] = {1, 1, 1, 1, 1, 1, 1, 1, 1 + 0x1p-30};
    kiln_filter_set(k, filter, WEIGHTS(NULL, 3, 3, .double_weights = nearly_separable));
    kiln_filter_apply(k, filter, ROW(row, found, .width = 3), NULL);
    assert_true(fabs(found[1] - (9e9 + 36 + row[2] * 0x1p-30)) < 1e-5);
}

static void box_forgets_a_huge_pixel_and_is_the_same_in_strips(void **state)
{
    (void)state;
    enum {
        SIDE = 90,
        REACH = 13,
        SPIKE = 30
    };
    static float image[SIDE][SIDE], whole[SIDE][SIDE], strips[SIDE][SIDE];
    uint64_t seed = 1;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        image[i / SIDE][i % SIDE] = 1 + (float)random_below(&seed, 1000) / 999;
    image[SPIKE][SPIKE] = -3e38F;
    const cl_device_type kinds[] = {CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        kiln_filter *filter = kiln_filter_create(
            k, KILN_FILTER_OPTIONS(.preset = "box:27", .tuned_for = kinds[i / 2],
                                   .strip_size = i % 2 ? 47 * sizeof *image : 0));
        kiln_filter_apply(k, filter,
                          KILN_FRAME(.type = KILN_FLOAT, .width = SIDE, .height = SIDE,
                                     .from = image, .to = i % 2 ? strips : whole),
                          NULL);
        assert_fine(k);
        if (i % 2)
            assert_memory_equal(strips, whole, sizeof whole);
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                assert_true(abs(x - SPIKE) <= REACH && abs(y - SPIKE) <= REACH
                                ? whole[y][x] < -1e35F
                                : fabsf(whole[y][x] - 1.5F) < 0.4F);
    }
}

/* Both sums pass 2^31: that of 16-bit pixels, and that of 8-bit ones times their alpha. */
static void largest_box_keeps_a_bright_image(void **state)
{
    (void)state;
    const uint16_t grey[] = {65535, 65535, 65535};
    const uint8_t with_alpha[] = {255, 254, 255, 254, 255, 254, 255, 254};
    uint16_t found_grey[3];
    uint8_t found[8];
    apply("box:255", ROW(grey, found_grey, .width = 3));
    assert_memory_equal(found_grey, grey, sizeof grey);
    apply("box:255", ROW(with_alpha, found, GREY_AND_ALPHA, .weight_by_alpha = KILN_ON));
    assert_memory_equal(found, with_alpha, sizeof with_alpha);
}

/* Rusticl ends a work-item's loops after a fixed count of rounds, without an error. */
static void large_weights_reach_every_pixel(void **state)
{
    (void)state;
    enum {
        SIDE = 128
    };
    static uint8_t image[SIDE][SIDE], result[SIDE][SIDE];
    memset(image, 100, sizeof image);
    kiln_filter *filter =
        kiln_filter_create(k, KILN_FILTER_OPTIONS(.preset = "box:63", .separate = KILN_OFF));
    kiln_filter_apply(
        k, filter,
        KILN_FRAME(.type = KILN_UCHAR, .width = SIDE, .height = SIDE, .from = image, .to = result),
        NULL);
    assert_fine(k);
    assert_memory_equal(result, image, sizeof image);
}

static void weights_of_any_size_meet_bytes_exactly(void **state)
{
    (void)state;
    enum {
        SIDE = 48
    };
    static uint8_t image[SIDE][SIDE];
    static float found[SIDE][SIDE];
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        image[i / SIDE][i % SIDE] = (uint8_t)(i * 7);
    for (int exponent = -120; exponent <= 110; exponent += 46) {
        const float one = ldexpf(1, exponent), weights[9] = {[0] = one, [4] = 2 * one};
        kiln_filter *filter =
            kiln_filter_create(k, WEIGHTS(weights, 3, 3, .tuned_for = CL_DEVICE_TYPE_GPU));
        kiln_filter_apply(k, filter,
                          KILN_FRAME(.type = KILN_UCHAR, .to_type = KILN_FLOAT, .width = SIDE,
                                     .height = SIDE, .from = image, .to = found),
                          NULL);
        assert_fine(k);
        for (size_t y = 1; y < SIDE; y++)
            for (size_t x = 1; x < SIDE; x++)
                assert_true(found[y][x] == one * (float)(image[y - 1][x - 1] + 2 * image[y][x]));
    }
}

static void narrow_image_takes_no_more_memory_than_it_has_pixels(void **state)
{
    (void)state;
    const size_t height = 1000000;
    uint8_t *column = scratch_keep(calloc(height, 1));
    column[height - 2] = 90;
    largest_buffer = 0;
    apply("box", KILN_FRAME(.type = KILN_UCHAR, .width = 1, .height = height, .from = column,
                            .to = column));
    assert_row(column + height - 4, uint8_t, 0, 30, 30, 30);
    size_t for_rings = (size_t)kiln_device_describe(k)->compute_units * 400000; /* on a CPU */
    assert_in_range(largest_buffer, height, height + for_rings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(edge_presets_keep_both_edges),
        GROUP_TEST(invisible_colours_reach_no_visible_pixel),
        GROUP_TEST(invisible_floats_may_be_anything),
        GROUP_TEST(constant_alpha_of_0_or_255_leaves_the_colours_as_without_it),
        GROUP_TEST(doubles_meet_weights_of_their_own_precision),
        GROUP_TEST(box_forgets_a_huge_pixel_and_is_the_same_in_strips),
        GROUP_TEST(largest_box_keeps_a_bright_image),
        GROUP_TEST(large_weights_reach_every_pixel),
        GROUP_TEST(weights_of_any_size_meet_bytes_exactly),
        GROUP_TEST(narrow_image_takes_no_more_memory_than_it_has_pixels),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
