/* The examples, run as a user would. Each compares its result with the host's. */
#include "runtime/group.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CACHE BUILD_DIR "/tests/examples/cache"
#define ON_POCL "KILN_DEVICE=platform=portable"
#define TWO_DEVICES ON_POCL, "POCL_DEVICES=pthread pthread"
#define ONE_DEVICE ON_POCL, "POCL_DEVICES=pthread"

/* Compiling is most of these tests' time, so no entry is finished. */
static void enter(const char *example)
{
    remove_tree(CACHE);
    setenv("KILN_CACHE_DIR", CACHE, 1);
    setenv("KILN_FINISH", "off", 1);
    keep_driver_cache();
    /* The build tree may be another user's. */
    if (access(BUILD_DIR "/tests/examples", W_OK) != 0)
        setenv("KILN_CACHE_DIR", text_of("%s/cache", (char *)scratch_keep(getcwd(NULL, 0))), 1);
    assert_int_equal(chdir(text_of(BUILD_DIR "/examples/%s", example)), 0);
}

static void assert_says(struct process example, const char *text)
{
    assert_exit(example, 0);
    assert_contains(example.out, text);
}

static void enter_heat_on_pocl(void)
{
    if (RUN(KILN_PROGRAM, "devices", "--device", "pocl").status != 0)
        skip_because("it needs PoCL, whose devices can be chosen");
    enter("heat");
}

static void black_scholes_prices_every_option(void **state)
{
    (void)state;
    enter(".");
    assert_says(RUN("./black_scholes"), "262144 of 262144 prices right");
}

static void heat_is_right_on_the_default_device(void **state)
{
    (void)state;
    enter("heat");
    assert_says(RUN("./heat", "16", "25"), ": 0 of 256 cells are wrong");
}

static void heat_uses_two_devices_where_there_are_two(void **state)
{
    (void)state;
    enter_heat_on_pocl();
    assert_says(RUN(TWO_DEVICES, "./heat"), "on two devices: 0 of 65536 cells are wrong");
}

static void heat_splits_a_single_device(void **state)
{
    (void)state;
    enter_heat_on_pocl();
    assert_says(RUN(ONE_DEVICE, "POCL_MAX_PTHREAD_COUNT=2", "./heat", "16", "25"),
                "on two halves of one device: 0 of 256 cells are wrong");
}

static void heat_uses_two_queues_of_a_device_that_cannot_be_split(void **state)
{
    (void)state;
    enter_heat_on_pocl();
    assert_says(RUN(ONE_DEVICE, "POCL_MAX_PTHREAD_COUNT=1", "./heat", "16", "25"),
                "on two queues of one device: 0 of 256 cells are wrong");
}

static long peak_kibibytes_of_heat(const char *steps)
{
    /* ASan would hold freed memory back. */
    const char *options = getenv("ASAN_OPTIONS");
    struct process heat =
        START(text_of("ASAN_OPTIONS=%s:quarantine_size_mb=0", options ? options : ""), TWO_DEVICES,
              "./heat", "16", steps);
    int status = 0;
    struct rusage usage;
    assert_int_equal(wait4(heat.id, &status, 0, &usage), heat.id);
    close(heat.out_file);
    close(heat.err_file);
    assert_int_equal(status, 0);
    return usage.ru_maxrss;
}

/* An event that is not released costs about 400 bytes, so one a step would add 12 MB. */
static void heat_does_not_grow_with_its_steps(void **state)
{
    (void)state;
    enter_heat_on_pocl();
    peak_kibibytes_of_heat("1"); /* the compiler's memory would hide any growth */
    long few = peak_kibibytes_of_heat("1000");
    assert_in_range(peak_kibibytes_of_heat("30000"), 0, few + 4096);
}

static void pipeline_gets_every_frame_right(void **state)
{
    (void)state;
    enter("pipeline");
    assert_says(RUN("./pipeline"), "40 of 40 frames are right");
}

static void pipeline_reports_a_failure_of_any_stage_and_ends(void **state)
{
    (void)state;
    enter("pipeline");
    const char *stages[] = {"produce", "blur", "edges", "check"};
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        struct process pipeline = RUN("./pipeline", "256", "10", text_of("%zu", i + 1));
        assert_exit(pipeline, 1);
        /* All of it, since a sanitizer's report has the same exit status. */
        assert_string_equal(pipeline.err, text_of("stage %s, frame 5: %s: it was asked to fail "
                                                  "(KILN_CALLER_ERROR)\n",
                                                  stages[i], stages[i]));
    }
}

static void clblast_shares_a_queue_and_the_layer_caches_its_program(void **state)
{
    (void)state;
#ifndef HAS_CLBLAST
    skip_because("CLBlast is not installed");
#endif
    enter("clblast");
    const char *counts[] = {"kiln: 0 hits, 1 misses", "kiln: 1 hits, 0 misses"};
    for (size_t i = 0; i < 2; i++) {
        struct process clblast =
            RUN("KILN_FINISH=wait", (KILN_PROGRAM), "exec", "--stats", "--", "./clblast");
        assert_says(clblast, ": 0 of 1048576 values are wrong");
        assert_contains(clblast.err, counts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(black_scholes_prices_every_option),
        SCRATCH_TEST(heat_is_right_on_the_default_device),
        SCRATCH_TEST(heat_uses_two_devices_where_there_are_two),
        SCRATCH_TEST(heat_splits_a_single_device),
        SCRATCH_TEST(heat_uses_two_queues_of_a_device_that_cannot_be_split),
        SCRATCH_TEST(heat_does_not_grow_with_its_steps),
        SCRATCH_TEST(pipeline_gets_every_frame_right),
        SCRATCH_TEST(pipeline_reports_a_failure_of_any_stage_and_ends),
        SCRATCH_TEST(clblast_shares_a_queue_and_the_layer_caches_its_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
