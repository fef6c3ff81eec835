/* What the layer caches, for whom, and when it does not. */
#include "layer/layered.h"

#include <stdlib.h>

#define HIT "1 hit, 0 missed, 0 bypassed"
#define MISS "0 hit, 1 missed, 0 bypassed"

static void edited_header_is_rebuilt(void **state)
{
    (void)state;
    write_text("k.cl", "#include \"value.h\"\n" KERNEL);
    write_text("headers/value.h", "#define VALUE 1\n");
    assert_answer("1", LAYER, PLAIN, "once", "-I headers");
    assert_string_equal(take_outcomes(), MISS);
    assert_answer("1", LAYER, PLAIN, "once", "-I headers");
    assert_string_equal(take_outcomes(), HIT);
    write_text("headers/value.h", "#define VALUE 2\n");
    assert_answer("2", LAYER, "KILN_FINISH=off", PLAIN, "once", "-I headers");
    assert_string_equal(take_outcomes(), MISS);
}

/* By an exit handler or by clDeinitLayer, whichever the loader has. */
static void a_program_that_is_never_released_is_finished_at_exit(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7", LAYER, PLAIN, "kept");
    assert_string_equal(take_outcomes(), MISS);
    assert_int_equal(count_files("cache/recipes/*"), 0);
    assert_answer("7", LAYER, PLAIN, "kept");
    assert_string_equal(take_outcomes(), HIT);
}

static void a_kiln_program_is_cached_once(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", LAYER, ANSWER, "k.cl");
    assert_answer("7 hit", LAYER, ANSWER, "k.cl");
    assert_true(take_tally().counts[TALLY_LOADED] >= 2);
    kiln_cache_stats stats = cache_stats();
    assert_int_equal(stats.entries, 1);
    assert_int_equal(stats.misses, 1);
    assert_int_equal(stats.hits, 1);
}

/* The library asks for argument information, so a program that does too has the same key. */
static void library_and_layer_share_an_entry(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_answer("7", LAYER, PLAIN, "once", "-cl-kernel-arg-info");
    assert_string_equal(take_outcomes(), HIT);
    remove_tree("cache");
    assert_answer("7", LAYER, PLAIN, "once", "-cl-kernel-arg-info");
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void a_wrong_setting_warns_and_runs_uncached(void **state)
{
    (void)state;
    write_kernel();
    struct process process = assert_answer("7", LAYER, "KILN_CACHE_SIZE=plenty", PLAIN, "once");
    assert_contains(process.err, "builds are not cached");
    assert_contains(process.err, "KILN_CACHE_SIZE");
    assert_int_equal(count_files("cache"), 0);
}

/* PoCL's own cache overlooks this variable. */
static void driver_s_stale_code_is_kept_out_with_the_cache_off_too(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    unsetenv(TALLY_VARIABLE);
    setenv("KILN_CACHE", "off", 1);
    setenv("POCL_DEBUG", "general", 1);
    assert_answer("7", LAYER, PLAIN, "once");
    assert_contains(
        assert_answer("7", LAYER, "POCL_FULL_REPLICATION_THRESHOLD=9", PLAIN, "once").err,
        "Built a specialized WG function");
}

static void a_refused_entry_is_compiled_instead(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7", LAYER, PLAIN, "once");
    take_tally();
    assert_answer("7", FAULTS ":" LAYER_FILE, "OCL_TEST_FAULTS=reject-build", "KILN_FINISH=off",
                  PLAIN, "once");
    assert_string_equal(take_outcomes(), MISS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAYERED_TEST(edited_header_is_rebuilt),
        LAYERED_TEST(a_program_that_is_never_released_is_finished_at_exit),
        LAYERED_TEST(a_kiln_program_is_cached_once),
        LAYERED_TEST(library_and_layer_share_an_entry),
        LAYERED_TEST(a_wrong_setting_warns_and_runs_uncached),
        LAYERED_TEST(driver_s_stale_code_is_kept_out_with_the_cache_off_too),
        LAYERED_TEST(a_refused_entry_is_compiled_instead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
