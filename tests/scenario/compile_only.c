/* The life of an entry, for a driver that compiles and loads but may have no device to run on. */
#include "scenario/scenario.h"

#include <stdlib.h>
#include <unistd.h>

static void option_or_header_makes_another_entry(void **state)
{
    (void)state;
    write_text("k.cl", "#include <name.h>\n" NAMED_KERNEL);
    write_text("headers/name.h", "#ifndef NAME\n#define NAME one\n#endif\n");
    assert_answer("one miss", NAMES, "-Iheaders");
    empty_driver_caches();
    assert_answer("one hit, two miss", LOOK_ONLY, NAMES, "-Iheaders", "-Iheaders -DNAME=two");
    write_text("name.h", "#define NAME three\n");
    assert_answer("three miss", LOOK_ONLY, NAMES, "-I. -Iheaders");
}

static void damaged_entry_is_repaired(void **state)
{
    (void)state;
    write_text("k.cl", NAMED_KERNEL);
    assert_answer("one miss", NAMES, "-DNAME=one");
    assert_int_equal(truncate(only_entry(), 500), 0);
    assert_answer("one miss", NAMES, "-DNAME=one");
    assert_answer("one hit", NAMES, "-DNAME=one");
}

/* Rusticl 22.3 ends the process on such a binary, and Intel's GPU driver may load it as empty. */
static void broken_export_is_never_loaded(void **state)
{
    (void)state;
    write_text("k.cl", NAMED_KERNEL);
    setenv("OCL_TEST_FAULTS", "broken-export", 1);
    assert_answer("one miss", "KILN_FINISH=off", FAULTS, NAMES, "-DNAME=one");
    assert_answer("one miss", FAULTS, NAMES, "-DNAME=one");
    assert_true(cache_stats().entries == 0 && cache_stats().pending == 0);
}

static void objects_and_their_link_are_cached(void **state)
{
    (void)state;
    write_text("k.cl", "int value(void);\nkernel void one(global int *out) { *out = value(); }\n");
    write_text("value.cl", "int value(void) { return 7; }\n");
    for (int round = 0; round < 2; round++) {
        struct process build = RUN(KILN_PROGRAM, "build", "--link", "k.cl", "value.cl");
        assert_exit(build, 0);
        assert_lacks(build.out, round ? "miss" : "hit");
        assert_contains(build.out, "1 kernel: one");
    }
    assert_int_equal(cache_stats().entries, 3);
}

static void error_has_the_file_s_name_and_stores_nothing(void **state)
{
    (void)state;
    write_text("k.cl", "\noops");
    struct process build = RUN(KILN_PROGRAM, "build", "k.cl");
    assert_exit(build, 1);
    assert_contains(build.err, "k.cl:2:1");
    assert_true(cache_stats().entries == 0 && cache_stats().pending == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(option_or_header_makes_another_entry),
        SCRATCH_TEST(damaged_entry_is_repaired),
        SCRATCH_TEST(broken_export_is_never_loaded),
        SCRATCH_TEST(objects_and_their_link_are_cached),
        SCRATCH_TEST(error_has_the_file_s_name_and_stores_nothing),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
