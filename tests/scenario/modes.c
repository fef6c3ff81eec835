/* What is a hit, and what each setting of the cache does. */
#include "scenario/scenario.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void second_process_hits_and_the_library_stays_silent(void **state)
{
    (void)state;
    write_kernel();
    empty_driver_caches(); /* so that the hit is sure to save time */
    assert_string_equal(assert_answer("7 miss", ANSWER, "k.cl").err, "");
    assert_contains(assert_answer("7 hit", "KILN_LOG=info", ANSWER, "k.cl").err, "kiln: hit: k.cl");
    kiln_cache_stats stats = cache_stats();
    assert_true(stats.entries == 1 && stats.hits == 1 && stats.misses == 1 && stats.pending == 0);
    struct stat entry;
    assert_int_equal(stat(only_entry(), &entry), 0);
    size_t history_size = 0;
    read_bytes(find_files("cache/history/*")[0], &history_size);
    assert_int_equal(stats.bytes, (size_t)entry.st_size + history_size);
    assert_true(stats.seconds_saved > 0);
    assert_answer("7 miss", "KILN_CACHE_SALT=pepper", ANSWER, "k.cl");
}

static void checkouts_share_entries(void **state)
{
    (void)state;
    const char *const checkouts[] = {"one", "another one"};
    for (size_t i = 0; i < 2; i++) {
        write_text(text_of("%s/k.cl", checkouts[i]), "#include \"value.h\"\n" KERNEL);
        write_text(text_of("%s/value.h", checkouts[i]), "#define VALUE 5\n");
        assert_answer(i ? "5 hit" : "5 miss", ANSWER,
                      scratch_keep(realpath(text_of("%s/k.cl", checkouts[i]), NULL)));
    }
    write_text("one/value.h", "#define VALUE 6\n");
    assert_answer("6 miss", ANSWER, "one/k.cl");
}

static void off_touches_nothing(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 bypass", "KILN_CACHE=off", ANSWER, "k.cl");
    assert_answer("7 miss", "KILN_CACHE=readonly", ANSWER, "k.cl");
    assert_int_equal(access("cache", F_OK), -1);
}

static void readonly_hits_and_refresh_replaces(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", ANSWER, "k.cl");
    struct stat before, after;
    assert_int_equal(stat(only_entry(), &before), 0);
    assert_answer("7 hit", "KILN_CACHE=readonly", ANSWER, "k.cl");
    assert_int_equal(stat(only_entry(), &after), 0);
    assert_memory_equal(&before.st_mtim, &after.st_mtim, sizeof before.st_mtim);
    assert_int_equal(cache_stats().hits, 0);

    assert_int_equal(link(only_entry(), "old"), 0);
    assert_answer("7 miss", "KILN_CACHE=refresh", ANSWER, "k.cl");
    assert_int_equal(stat(only_entry(), &after), 0);
    assert_int_not_equal(before.st_ino, after.st_ino);
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void time_macro_bypasses_with_its_reason(void **state)
{
    (void)state;
    write_text("k.cl", "#define VALUE sizeof __TIME__\n" KERNEL);
    assert_contains(assert_answer("9 bypass", "KILN_LOG=info", ANSWER, "k.cl").err, "__TIME__");
    assert_true(cache_stats().bypassed == 1 && cache_stats().entries == 0);
}

static void damaged_entry_falls_back_to_source(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_int_equal(truncate(only_entry(), 1000), 0);
    assert_contains(assert_answer("7 miss", "KILN_LOG=info", ANSWER, "k.cl").err, "damaged");
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void example_prints_its_result(void **state)
{
    (void)state;
    assert_int_equal(symlink(SOURCE_DIR "/examples/saxpy.cl", "saxpy.cl"), 0);
    assert_answer("12 24 36 48\n", BUILD_DIR "/examples/saxpy");
    unlink("saxpy.cl");
    struct process failed = RUN(BUILD_DIR "/examples/saxpy");
    assert_exit(failed, 1);
    assert_contains(failed.err, "cannot read saxpy.cl");
}

static void header_beside_the_driver_s_copy_of_the_source_is_never_stale(void **state)
{
    (void)state;
    require_pocl();
    setenv("POCL_CACHE_DIR", "build/pocl", 1);
    const char *source = "#include \"../value.h\"\n" KERNEL;
    write_text("build/value.h", "#define VALUE 2\n");
    kiln *k = kiln_open(NULL);
    cl_program program = kiln_program(k, source, NULL);
    assert_int_equal(launch_answer(k, program), 2);
    assert_int_equal(kiln_program_describe(k, program)->outcome, KILN_BYPASS);
    kiln_close(k);

    /* A file has a folder of its own, so that header is not the one that it means. */
    write_text("k.cl", source);
    assert_contains(RUN(ANSWER, "k.cl").err, "'../value.h' file not found");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(second_process_hits_and_the_library_stays_silent),
        SCRATCH_TEST(checkouts_share_entries),
        SCRATCH_TEST(off_touches_nothing),
        SCRATCH_TEST(readonly_hits_and_refresh_replaces),
        SCRATCH_TEST(time_macro_bypasses_with_its_reason),
        SCRATCH_TEST(damaged_entry_falls_back_to_source),
        SCRATCH_TEST(example_prints_its_result),
        SCRATCH_TEST(header_beside_the_driver_s_copy_of_the_source_is_never_stale),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
