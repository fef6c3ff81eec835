/* kiln filter in a build without the libraries of picture formats. */
#include "cli/run_support.h"

static const char *filter(int status, const char *from, const char *to)
{
    write_text("shift.txt", "1 0\n");
    struct process process =
        RUN("KILN_CACHE=off", ("POCL_CACHE_DIR=" DRIVER_CACHE), (BUILD_DIR "/tests/imageless"),
            "filter", from, to, "--kernel", "shift.txt", "--border", "wrap");
    assert_exit(process, status);
    return process.err;
}

static void arrays_are_filtered(void **state)
{
    (void)state;
    save_array("in.npy", (struct npy_array){NPY_UINT16, {3, {1, 2, 2}}, (uint16_t[]){1, 2, 3, 4}});
    filter(0, "in.npy", "out.npy");
    assert_saved("out.npy", NPY_UINT16, "(1, 2, 2)", (uint16_t[]){3, 4, 1, 2});
}

static void other_inputs_are_refused_with_the_reason(void **state)
{
    (void)state;
    write_text("in.png", "\x89PNG");
    write_text("in.jpg", "\xff\xd8");
    assert_contains(filter(1, "in.png", "out.npy"),
                    "KILN_IMAGES off, so it takes .npy but not PNG");
    assert_contains(filter(1, "in.jpg", "out.npy"), "but not JPEG");
    write_bytes("in.tif", "II*", 4);
    assert_contains(filter(1, "in.tif", "out.npy"), "but not TIFF");
    assert_int_equal(count_files("out*"), 0);
}

static void other_outputs_are_refused_before_the_input_is_read(void **state)
{
    (void)state;
    write_text("out.png", "mine");
    assert_contains(filter(1, "missing.npy", "out.png"), "write out.png: Kiln was built with");
    assert_contains(filter(1, "missing.npy", "out.jpg"), "but not JPEG");
    assert_string_equal(read_bytes("out.png", NULL), "mine");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(arrays_are_filtered),
        SCRATCH_TEST(other_inputs_are_refused_with_the_reason),
        SCRATCH_TEST(other_outputs_are_refused_before_the_input_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
