/* What a filter makes of its weights and presets, before it meets a frame. */
#include "filter/samples.h"

#include <math.h>
#include <stdlib.h>

static const kiln_filter_info *described(const kiln_filter_options *options)
{
    const kiln_filter_info *info = kiln_filter_describe(k, kiln_filter_create(k, options));
    assert_fine(k);
    return info;
}

static void small_presets_have_their_documented_weights(void **state)
{
    (void)state;
    const struct {
        const char *name;
        size_t side;
        float weights[9];
    } presets[] = {{"box:1", 1, {1}},
                   {"box:2", 2, {0.25F, 0.25F, 0.25F, 0.25F}},
                   {"sharpen", 3, {0, -1, 0, -1, 5, -1, 0, -1, 0}},
                   {"Sharpen:0.5", 3, {0, -0.5F, 0, -0.5F, 3, -0.5F, 0, -0.5F, 0}},
                   {"sobel", 3, {-1, 0, 1, -2, 0, 2, -1, 0, 1}},
                   {"sobel:x", 3, {-1, 0, 1, -2, 0, 2, -1, 0, 1}},
                   {"sobel:y", 3, {-1, -2, -1, 0, 0, 0, 1, 2, 1}},
                   {"laplacian", 3, {0, 1, 0, 1, -4, 1, 0, 1, 0}},
                   {"laplacian:8", 3, {1, 1, 1, 1, -8, 1, 1, 1, 1}},
                   {"emboss", 3, {-2, -1, 0, -1, 1, 1, 0, 1, 2}},
                   {"emboss:-2", 3, {4, 2, 0, 2, 1, -2, 0, -2, -4}}};
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        const kiln_filter_info *info = described(KILN_FILTER_OPTIONS(.preset = presets[i].name));
        size_t side = presets[i].side;
        assert_true(info->width == side && info->height == side);
        assert_true(info->anchor_x == side / 2 && info->anchor_y == side / 2);
        assert_memory_equal(info->weights, presets[i].weights, side * side * sizeof(float));
    }
}

static void smoothing_presets_add_up_to_one_and_are_separable(void **state)
{
    (void)state;
    const struct {
        const char *name;
        size_t side;
        double sigma;
    } presets[] = {{"box", 3, INFINITY},     {"box:255", 255, INFINITY}, {"gaussian", 7, 1},
                   {"gaussian:0.1", 3, 0.1}, {"gaussian:2.5", 17, 2.5},  {"gaussian:42", 253, 42}};
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        const kiln_filter_info *info = described(KILN_FILTER_OPTIONS(.preset = presets[i].name));
        assert_int_equal(info->width, presets[i].side);
        assert_true(info->is_separable);
        size_t count = info->width * info->height;
        double total = 0, fall = (double)info->weights[count / 2 + 1] / info->weights[count / 2];
        for (size_t j = 0; j < count; j++)
            total += info->weights[j];
        assert_true(fabs(total - 1) < 1e-6);
        assert_true(fabs(fall / exp(-0.5 / pow(presets[i].sigma, 2)) - 1) < 1e-6);
    }
}

static void only_true_products_are_separated(void **state)
{
    (void)state;
    assert_true(described(WEIGHTS(product, 3, 5, ))->is_separable);
    assert_false(described(WEIGHTS(product, 3, 5, .separate = KILN_OFF))->is_separable);
    const float nearly[] = {1, 2, 2, 4.0001F}, faint[] = {1, 0, 0, 1e-20F}, zeros[4] = {0};
    assert_false(described(WEIGHTS(nearly, 2, 2, ))->is_separable);
    assert_false(described(WEIGHTS(faint, 2, 2, ))->is_separable);
    assert_false(described(WEIGHTS(zeros, 2, 2, ))->is_separable);
}

static void assert_not_created(const kiln_filter_options *options, const char *part)
{
    assert_null(kiln_filter_create(k, options));
    assert_failed(k, CL_INVALID_VALUE, part);
}

static void wrong_options_are_refused(void **state)
{
    (void)state;
    assert_not_created(NULL, "kiln_filter_create");
    assert_not_created(WEIGHTS(NULL, 3, 5, ), "either weights or a preset");
    assert_not_created(WEIGHTS(mixed, 3, 5, .preset = "box"), "either weights or a preset");
    assert_not_created(WEIGHTS(mixed, 1, 1, .double_weights = &(double){1}), "or double_weights");
    assert_not_created(WEIGHTS(NULL, 1, 1, .double_weights = &(double){1e39}), "range of floats");
    assert_not_created(WEIGHTS(mixed, 0, 5, ), "a side must be 1 to 255");
    assert_not_created(WEIGHTS(mixed, 1, 256, ), "a side must be 1 to 255");
    assert_not_created(WEIGHTS(((float[]){1, NAN}), 2, 1, ), "row 1, column 2 is not finite");
    assert_not_created(WEIGHTS(((float[]){1, INFINITY}), 1, 2, ), "row 2, column 1 is not finite");
    assert_not_created(WEIGHTS(mixed, 3, 5, .anchor_x = 1), "has_anchor is not set");
    assert_not_created(WEIGHTS(mixed, 3, 5, .has_anchor = true, .anchor_x = 3), "3,0 is outside");
    assert_not_created(WEIGHTS(mixed, 3, 5, .border = (kiln_border)5), "5 is no border");
    assert_not_created(WEIGHTS(mixed, 3, 5, .tuned_for = CL_DEVICE_TYPE_ALL), "tuned_for");
    assert_not_created(KILN_FILTER_OPTIONS(.preset = "blur:2"), "no preset 'blur'");
    const char *const wrong[] = {"box:",       "box:0",      "box:2.5",     "box:256",
                                 "box:3x",     "gaussian:0", "gaussian:43", "gaussian:nan",
                                 "sharpen:-1", "sobel:z",    "emboss:inf",  "laplacian:6"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_not_created(KILN_FILTER_OPTIONS(.preset = wrong[i]),
                           text_of("not '%s'", strchr(wrong[i], ':') + 1));
}

/* 65 by 252 are fewer than the limit, but their padded rows pass 64 KiB. */
static void weights_beyond_constant_memory_are_refused(void **state)
{
    (void)state;
    const float *zeros = scratch_keep(calloc(20000, sizeof *zeros));
    assert_int_equal(described(WEIGHTS(zeros, 128, 128, ))->width, 128);
    assert_not_created(WEIGHTS(zeros, 128, 129, ), "unless they are separable");
    assert_not_created(WEIGHTS(zeros, 65, 252, ), "unless they are separable");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(small_presets_have_their_documented_weights),
        GROUP_TEST(smoothing_presets_add_up_to_one_and_are_separable),
        GROUP_TEST(only_true_products_are_separated),
        GROUP_TEST(wrong_options_are_refused),
        GROUP_TEST(weights_beyond_constant_memory_are_refused),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
