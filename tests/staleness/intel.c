/* The variables, files and options that only Intel's drivers obey. Nothing has to run. */
#include "layer/layered.h"

#include <stdlib.h>

#define WIDTH_8 "-igc_opts 'ForceOCLSIMDWidth=8'"
#define WIDTH_16 "-igc_opts 'ForceOCLSIMDWidth=16'"

/* With a settings file, the GPU driver ignores the variables that make it play a GPU. */
#define PLAY_A_GPU "SetCommandStreamReceiver = 1\nProductFamilyOverride = tgllp\n"

static void start_on_gpu_driver(void)
{
    if (!strstr(platform_name(), "Intel") || !strstr(platform_name(), "Graphics"))
        skip_because("it is about Intel's GPU driver, which is not the default device");
    write_text("k.cl", "#ifndef NAME\n#define NAME usual\n#endif\n" NAMED_KERNEL);
}

static void debug_variable_makes_another_entry(void **state)
{
    (void)state;
    start_on_gpu_driver();
    setenv("NEOReadDebugKeys", "1", 1);
    assert_answer("usual miss", NAMES, "");
    assert_answer("one miss", "InjectInternalBuildOptions=-DNAME=one", NAMES, "");
    assert_answer("two miss", "InjectInternalBuildOptions=-DNAME=two", LOOK_ONLY, NAMES, "");
    assert_answer("one hit", "InjectInternalBuildOptions=-DNAME=one", NAMES, "");
    assert_answer("usual hit", NAMES, "");
}

/* 22.43 reads only the first of these files, so only that one shows in the name. */
static void settings_file_of_the_gpu_driver_bypasses(void **state)
{
    (void)state;
    start_on_gpu_driver();
    setenv("NEOReadDebugKeys", "1", 1);
    assert_answer("usual miss", NAMES, "");
    write_text("igdrcl.config", PLAY_A_GPU "InjectInternalBuildOptions = -DNAME=one\n");
    assert_answer("one bypass", NAMES, "");
    write_text("igdrcl.config", PLAY_A_GPU "InjectInternalBuildOptions = -DNAME=two\n");
    assert_answer("two", LAYER, PLAIN, "name");
    assert_string_equal(take_outcomes(), "0 hit, 0 missed, 1 bypassed");
    remove_tree("igdrcl.config");

    write_text("neo.config", PLAY_A_GPU);
    assert_contains(assert_answer("usual bypass", "KILN_LOG=info", NAMES, "").err, "neo.config");
    remove_tree("neo.config");
    assert_answer("usual hit", NAMES, "");
}

#define NO_VARIABLE "KILN_CACHE=on"

/* The kernel's SIMD width must be what the driver gives by itself, from an empty cache. */
static const char *check_width(const char *variable, const char *options)
{
    const char *width =
        RUN(variable, "cl_cache_dir=/missing", "NEO_CACHE_PERSISTENT=0", PLAIN, "width", options)
            .out;
    assert_answer(width, variable, LAYER, PLAIN, "width", options);
    return width;
}

/* The driver's own cache overlooks these. */
static void compiler_s_variable_makes_another_entry(void **state)
{
    (void)state;
    start_on_gpu_driver();
    for (int round = 0; round < 2; round++)
        assert_string_not_equal(check_width("IGC_ForceOCLSIMDWidth=8", ""),
                                check_width("IGC_ForceOCLSIMDWidth=16", ""));
    assert_string_equal(take_outcomes(), "2 hit, 2 missed, 0 bypassed");
    assert_answer("usual bypass", "IGC_ShaderOverride=0", NAMES, "");
}

static void options_that_read_no_file_are_cached(void **state)
{
    (void)state;
    start_on_gpu_driver();
    assert_answer("usual miss", NAMES, "-ze-opt-disable");
    assert_answer("usual hit", NAMES, "-ze-opt-disable");
    for (int round = 0; round < 2; round++)
        assert_string_not_equal(check_width(NO_VARIABLE, WIDTH_8),
                                check_width(NO_VARIABLE, WIDTH_16));
    assert_string_equal(take_outcomes(), "2 hit, 2 missed, 0 bypassed");
}

/* The driver applies the first build's to the second. */
static void second_kind_of_igc_opts_in_a_process_is_not_stored(void **state)
{
    (void)state;
    start_on_gpu_driver();
    assert_answer("usual miss, usual miss, usual miss", NAMES, WIDTH_8, WIDTH_16, "");
    assert_int_equal(cache_stats().entries, 1);
    assert_answer("usual hit", NAMES, WIDTH_8);

    /* Nor does the driver's own cache keep that code for a later process. */
    assert_exit(RUN("KILN_CACHE=refresh", LAYER, PLAIN, "width", WIDTH_8, WIDTH_16), 0);
    check_width(NO_VARIABLE, WIDTH_16);
}

static void settings_of_the_cpu_runtime_are_keyed_or_bypass(void **state)
{
    (void)state;
    if (!strstr(platform_name(), "Intel(R) OpenCL,"))
        skip_because("it is about Intel's CPU runtime, which is not the default device");
    write_text("k.cl", "#ifdef __FAST_RELAXED_MATH__\n#define NAME fast\n#else\n"
                       "#define NAME exact\n#endif\n" NAMED_KERNEL);
    assert_answer("exact miss", NAMES, "");
    assert_answer("fast miss", "CL_CONFIG_USE_FAST_RELAXED_MATH=True", NAMES, "");
    write_text("cl.cfg", "CL_CONFIG_USE_FAST_RELAXED_MATH = True\n");
    assert_answer("fast bypass", NAMES, "");
    remove_tree("cl.cfg");
    assert_answer("exact hit", NAMES, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAYERED_TEST(debug_variable_makes_another_entry),
        LAYERED_TEST(settings_file_of_the_gpu_driver_bypasses),
        LAYERED_TEST(compiler_s_variable_makes_another_entry),
        LAYERED_TEST(options_that_read_no_file_are_cached),
        LAYERED_TEST(second_kind_of_igc_opts_in_a_process_is_not_stored),
        LAYERED_TEST(settings_of_the_cpu_runtime_are_keyed_or_bypass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
