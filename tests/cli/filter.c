/* kiln filter. The tests keep to one shape of weights, because each costs a compile. */
#include "cli/run_support.h"
#include "formats/picture.h"

#include <math.h>

/* With the default anchor, each pixel takes the value of its left neighbour. */
#define SHIFT "--kernel shift.txt "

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

static void alpha_is_copied_but_the_channels_of_arrays_are_all_filtered(void **state)
{
    (void)state;
    save_grey_and_alpha((uint16_t[]){1000, 1, 2000, 2});
    filter(0, SHIFT "in.npy out.png --border wrap");
    assert_pixels("out.png", NPY_UINT16, uint16_t, 2000, 1, 1000, 2);
    filter(0, SHIFT "out.png out.png --border wrap --filter-alpha");
    assert_pixels("out.png", NPY_UINT16, uint16_t, 1000, 2, 2000, 1);
    filter(0, SHIFT "in.npy out.npy --border wrap");
    assert_pixels("out.npy", NPY_UINT16, uint16_t, 2000, 2, 1000, 1);
    filter(0, SHIFT "in.npy out.npy --border wrap --keep-alpha");
    assert_pixels("out.npy", NPY_UINT16, uint16_t, 2000, 1, 1000, 2);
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
    struct process process = filter(0, "unit.npy out.png --kernel same.npy --anchor 0,0");
    assert_pixels("out.png", NPY_UINT16, uint16_t, 0, 13107, 65535);
    assert_contains(process.err, "float64 becomes float32");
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
        {2, "in.npy out.png --preset blur", "no preset 'blur'"},
        {1, "in.npy out.png --kernel out.png", "weights in out.png: line 1: 'old'"},
        {1, "in.npy out.png --kernel planes.npy", "its shape is (1, 1, 5)"},
        {1, SHIFT "planes.npy out.png", "1 to 4 channels"},
        {1, SHIFT "shift.txt out.png", "no PNG, JPEG or .npy"},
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
        SCRATCH_TEST(alpha_is_copied_but_the_channels_of_arrays_are_all_filtered),
        SCRATCH_TEST(picture_or_weights_may_be_standard_input),
        SCRATCH_TEST(jpeg_gets_eight_bits_on_white_and_says_so),
        SCRATCH_TEST(floats_are_scaled_by_their_white),
        SCRATCH_TEST(bad_input_is_refused_with_its_cause_and_the_output_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
