/* kiln filter. The tests keep to one shape of weights, because each costs a compile. */
#include "cli/run_support.h"
#include "formats/one_page.h"

#include <math.h>

/* With the default anchor, each pixel takes the value of its left neighbour. */
#define SHIFT "--kernel shift.txt "
#define MEAN "--kernel mean.txt --border wrap "

static struct process filter(int status, const char *words)
{
    write_text("shift.txt", "1 0\n");
    struct process process = RUN("KILN_CACHE=off", "POCL_CACHE_DIR=" DRIVER_CACHE, "sh", "-c",
                                 text_of("exec \"$0\" filter %s", words), (KILN_PROGRAM));
    assert_exit(process, status);
    assert_string_equal(process.out, "");
    return process;
}

static void assert_picture(const char *path, enum npy_type type, const void *pixels, size_t size)
{
    struct picture picture;
    struct format_error error;
    assert_true(picture_load(path, &picture, &error));
    assert_int_equal(picture.type, type);
    assert_int_equal(picture.width * picture.height * picture.channels * npy_type_size(type), size);
    assert_memory_equal(picture.pixels, pixels, size);
    picture_free(&picture);
}

#define assert_pixels(path, npy_type, type, ...)                                                   \
    assert_picture(path, npy_type, (type[]){__VA_ARGS__}, sizeof(type[]){__VA_ARGS__})

static void save_grey_and_alpha(uint16_t *samples)
{
    save_array("in.npy", (struct npy_array){NPY_UINT16, {3, {1, 2, 2}}, samples});
}

static void pictures_are_weighted_by_alpha_and_arrays_only_on_request(void **state)
{
    (void)state;
    save_grey_and_alpha((uint16_t[]){1000, 600, 5000, 0});
    write_text("mean.txt", "1/2 1/2\n");
    filter(0, MEAN "in.npy out.png");
    assert_pixels("out.png", NPY_UINT16, uint16_t, 1000, 300, 1000, 300);
    filter(0, MEAN "in.npy out.png --no-alpha");
    assert_pixels("out.png", NPY_UINT16, uint16_t, 3000, 300, 3000, 300);
    filter(0, MEAN "in.npy out.npy");
    assert_pixels("out.npy", NPY_UINT16, uint16_t, 3000, 300, 3000, 300);
    filter(0, MEAN "in.npy out.npy --filter-alpha");
    assert_pixels("out.npy", NPY_UINT16, uint16_t, 1000, 300, 1000, 300);
    filter(0, MEAN "in.npy out.npy --keep-alpha");
    assert_pixels("out.npy", NPY_UINT16, uint16_t, 1000, 600, 1000, 0);
    filter(0, SHIFT "in.npy same.png --anchor 0,0");
    assert_pixels("same.png", NPY_UINT16, uint16_t, 1000, 600, 5000, 0);
    write_text("sharp.txt", "-1 2\n");
    assert_contains(filter(0, "--kernel sharp.txt same.png out.png --filter-alpha").err,
                    "alpha is copied");
}

static void array_gets_floats_if_the_weights_can_leave_its_range(void **state)
{
    (void)state;
    save_array("in.npy", (struct npy_array){NPY_UINT8, {2, {1, 4}}, (uint8_t[]){0, 200, 200, 0}});
    write_text("edge.txt", "-1 1\n");
    assert_contains(filter(0, "--kernel edge.txt in.npy out.npy").err, "gets float32");
    assert_pixels("out.npy", NPY_FLOAT32, float, 0, 200, 0, -200);
    assert_contains(filter(0, "--kernel edge.txt in.npy out.png").err, "without their sign");
    assert_pixels("out.png", NPY_UINT8, uint8_t, 0, 200, 0, 200);
    write_text("sum.txt", "1 1\n");
    filter(0, "--kernel sum.txt in.npy out.npy");
    assert_pixels("out.npy", NPY_FLOAT32, float, 0, 200, 400, 200);
}

static void wide_numbers_and_their_weights_keep_their_precision(void **state)
{
    (void)state;
    write_text("tenth.txt", "0 0.1\n");
    save_array("in.npy",
               (struct npy_array){NPY_FLOAT64, {2, {1, 2}}, (double[]){1e300, 1 + 1e-12}});
    filter(0, "--kernel tenth.txt in.npy out.npy");
    assert_pixels("out.npy", NPY_FLOAT64, double, 0.1 * 1e300, 0.1 * (1 + 1e-12));
    save_array("in.npy", (struct npy_array){NPY_INT32, {2, {1, 1}}, (int32_t[]){INT32_MAX}});
    assert_contains(filter(0, SHIFT "in.npy out.npy").err, "int32 becomes float64");
    assert_pixels("out.npy", NPY_FLOAT64, double, INT32_MAX);
}

static void picture_or_weights_may_be_standard_input(void **state)
{
    (void)state;
    save_grey_and_alpha((uint16_t[]){1000, 1, 2000, 2});
    filter(0, SHIFT "- one.npy --border wrap <in.npy");
    assert_pixels("one.npy", NPY_UINT16, uint16_t, 2000, 2, 1000, 1);
    filter(0, "in.npy two.npy --border wrap --kernel - <shift.txt");
    assert_pixels("two.npy", NPY_UINT16, uint16_t, 2000, 2, 1000, 1);
}

static void jpeg_gets_eight_bits_on_white_and_says_so(void **state)
{
    (void)state;
    save_grey_and_alpha((uint16_t[]){0, 13107, 0, 13107});
    struct process process = filter(0, SHIFT "in.npy out.JPG --border wrap --quality 100");
    assert_pixels("out.JPG", NPY_UINT8, uint8_t, 204, 204);
    assert_contains(process.err, "16 are rounded");
    assert_contains(process.err, "laid on white");
}

static void floats_are_scaled_by_their_white(void **state)
{
    (void)state;
    save_array("unit.npy", (struct npy_array){NPY_FLOAT64, {2, {1, 3}}, (double[]){0, 0.2, 1}});
    save_array("whole.npy", (struct npy_array){NPY_INT64, {2, {1, 3}}, (int64_t[]){-5, 7, 200}});
    save_array("same.npy", (struct npy_array){NPY_INT8, {1, {2}}, (int8_t[]){1, 0}});
    filter(0, "unit.npy out.png --kernel same.npy --anchor 0,0");
    assert_pixels("out.png", NPY_UINT16, uint16_t, 0, 13107, 65535);
    assert_contains(filter(0, SHIFT "whole.npy out.png --anchor 0,0").err, "clipped");
    assert_pixels("out.png", NPY_UINT8, uint8_t, 0, 7, 200);
    filter(0, SHIFT "whole.npy out.png --anchor 0,0 --white 65535");
    assert_pixels("out.png", NPY_UINT16, uint16_t, 0, 7, 200);
}

static void bad_input_is_refused_with_its_cause_and_the_output_stays(void **state)
{
    (void)state;
    static const struct {
        int status;
        const char *words, *message;
    } cases[] = {
        {2, "in.npy --preset box", "needs IN and OUT"},
        {2, "in.npy out.png", "either --preset or --kernel"},
        {2, SHIFT "missing.png out.gif", "must end in .png"},
        {1, SHIFT "missing.png no/out.png", "cannot write no/out.png"},
        {2, SHIFT "in.npy out.png --border clamp", "replicate|reflect"},
        {2, SHIFT "in.npy out.png --anchor 1", "--anchor takes"},
        {2, SHIFT "in.npy out.png --anchor 2,0", "anchor"},
        {2, SHIFT "in.npy out.png --quality 80", "for JPEG only"},
        {2, SHIFT "in.npy out.jpg --quality 0", "from 1 to 100"},
        {2, SHIFT "in.npy out.png --keep-alpha --no-alpha", "only one of"},
        {2, "in.npy out.png --preset blur", "no preset 'blur'"},
        {1, "in.npy new.png --kernel out.png", "weights in out.png: line 1: 'old'"},
        {1, "in.npy out.png --kernel planes.npy", "its shape is (1, 1, 5)"},
        {1, SHIFT "planes.npy out.png", "1 to 4 channels"},
        {1, SHIFT "shift.txt out.png", "no PNG, JPEG, TIFF or .npy"},
        {1, SHIFT "in.npy out.png", "reach 2.5"},
    };
    write_text("out.png", "old");
    save_array("in.npy", (struct npy_array){NPY_FLOAT32, {2, {1, 2}}, (float[]){2.5F, NAN}});
    save_array("planes.npy", (struct npy_array){NPY_UINT8, {3, {1, 1, 5}}, (uint8_t[5]){0}});
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(filter(cases[i].status, cases[i].words).err, cases[i].message);
    assert_string_equal(read_bytes("out.png", NULL), "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(pictures_are_weighted_by_alpha_and_arrays_only_on_request),
        SCRATCH_TEST(array_gets_floats_if_the_weights_can_leave_its_range),
        SCRATCH_TEST(wide_numbers_and_their_weights_keep_their_precision),
        SCRATCH_TEST(picture_or_weights_may_be_standard_input),
        SCRATCH_TEST(jpeg_gets_eight_bits_on_white_and_says_so),
        SCRATCH_TEST(floats_are_scaled_by_their_white),
        SCRATCH_TEST(bad_input_is_refused_with_its_cause_and_the_output_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
