/* Listing and selecting, among PoCL and the test driver's platforms. */
#include "runtime/fixture.h"

#include <stdlib.h>

/* The loader reads these once, so every test here sees the same devices. */
static const char *select_name(const kiln_options *options)
{
    write_text("vendors/pocl.icd", read_bytes("/etc/OpenCL/vendors/pocl.icd", NULL));
    write_text("vendors/test.icd", BUILD_DIR "/tests/libtest_platforms.so\n");
    setenv("OCL_ICD_VENDORS", "vendors", 1);
    unsetenv("OCL_ICD_FILENAMES");
    char name[256] = "";
    cl_device_id device = kiln_device_select(options);
    if (device)
        clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    return text_of("%s", name);
}

static const char *select_by(const char *selector)
{
    return select_name(KILN_OPTIONS(.device = selector));
}

static void default_is_the_gpu_with_memory_of_its_own(void **state)
{
    (void)state;
    unsetenv("KILN_DEVICE");
    assert_string_equal(select_name(NULL), "Discrete 4090");
}

static void empty_and_broken_platforms_are_skipped(void **state)
{
    (void)state;
    select_by("any");
    const kiln_device_info *const *devices = kiln_devices_find(NULL);
    size_t count = 0;
    for (; devices[count]; count++) {
        assert_int_equal(devices[count]->index, count);
        assert_string_equal(select_by(text_of("%zu", count)), devices[count]->name);
    }
    assert_int_equal(count, 3);
    kiln_devices_free(devices);
}

static void every_kind_of_term_selects(void **state)
{
    (void)state;
    const char *cpu = select_by("CPU");
    const char *const cases[][2] = {
        {"type=gpu", "Discrete 4090"},
        {"name=integ", "Integrated 500"},
        {"4090", "Discrete 4090"},
        {" gpu , Integrated ", "Integrated 500"},
        {"vendor=Cardboard, Inc.", "Discrete 4090"},
        {"uuid=1122", "Integrated 500"},
        {"GPU-11220000-0000-0000-0000-000000000000", "Integrated 500"},
        {"ext=cl_test_paint", "Discrete 4090"},
        {"ext=cl_khr_fp64", cpu},
        {"platform=portable", cpu},
        {"pocl", cpu},
    };
    assert_lacks(cpu, "Discrete");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(select_by(cases[i][0]), cases[i][1]);
    assert_string_equal(select_by("ext=cl_test"), "");
}

static double most_units_among_gpus(const kiln_device_info *device, void *calls)
{
    ++*(int *)calls;
    return device->type & CL_DEVICE_TYPE_GPU ? (double)device->compute_units : -1;
}

static void score_function_ranks_and_rules_out(void **state)
{
    (void)state;
    int calls = 0;
    assert_string_equal(select_name(KILN_OPTIONS(.device = "any", .score = most_units_among_gpus,
                                                 .score_data = &calls)),
                        "Integrated 500");
    assert_int_equal(calls, 3);
    select_name(
        KILN_OPTIONS(.device = "cpu", .score = most_units_among_gpus, .score_data = &calls));
    assert_failed(NULL, CL_DEVICE_NOT_FOUND, "score");
}

static void no_match_lists_what_there_is(void **state)
{
    (void)state;
    setenv("KILN_DEVICE", "fpga", 1);
    assert_string_equal(select_name(NULL), "");
    assert_contains(kiln_error(NULL), "no device matches 'fpga' from KILN_DEVICE");
    assert_failed(NULL, CL_DEVICE_NOT_FOUND, "gpu  Integrated 500 (Painted)");
    assert_string_equal(select_by("discrete"), "Discrete 4090");
    select_by("colour=red");
    assert_failed(NULL, CL_INVALID_VALUE, "'colour=red' in the device selector");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(default_is_the_gpu_with_memory_of_its_own),
        SCRATCH_TEST(empty_and_broken_platforms_are_skipped),
        SCRATCH_TEST(every_kind_of_term_selects),
        SCRATCH_TEST(score_function_ranks_and_rules_out),
        SCRATCH_TEST(no_match_lists_what_there_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
