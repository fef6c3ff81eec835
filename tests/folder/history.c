/* kiln cache explain and warm. */
#include "scenario/scenario.h"

#include <stdlib.h>

static const char *last_reason(void)
{
    struct process explain = RUN(KILN_PROGRAM, "cache", "explain", "-n", "1");
    assert_exit(explain, 0);
    const char *reason = strstr(explain.out, "k.cl: ");
    assert_non_null(reason);
    return text_of("%.*s", (int)strcspn(reason + 6, "\n"), reason + 6);
}

static const char *reason_after_build(const char *options)
{
    assert_exit(RUN(FAULTS, KILN_PROGRAM, "build", "k.cl", "--options", options), 0);
    return last_reason();
}

static void explain_names_what_changed(void **state)
{
    (void)state;
    setenv("KILN_FINISH", "off", 1);
    setenv("OCL_TEST_FAULTS", "driver=580", 1);
    write_text("k.cl", "#include <outer.h>\n" KERNEL);
    write_text("second/outer.h", "#include <common.h>\n");
    write_text("second/common.h", "#define VALUE 1\n");
    assert_contains(reason_after_build("-Ifirst -Isecond -DN=1"), "miss: it is the first build");
    assert_string_equal(reason_after_build("-Ifirst -Isecond -DN=2"),
                        "miss: option -DN differs (-DN=1 → -DN=2)");
    write_text("second/common.h", "#define VALUE 2\n");
    assert_string_equal(reason_after_build("-Ifirst -Isecond -DN=1"), "miss: common.h changed");
    setenv("OCL_TEST_FAULTS", "driver=590", 1);
    assert_string_equal(reason_after_build("-Ifirst -Isecond -DN=1"), "miss: driver 580 → 590");
    write_text("first/common.h", "#define VALUE 2\n");
    assert_contains(reason_after_build("-Ifirst -Isecond -DN=1"), "another common.h appeared");
    write_text("k.cl", "#include <outer.h>\n\n" KERNEL);
    assert_string_equal(reason_after_build("-Ifirst -Isecond -DN=1 -DM"),
                        "miss: the source changed; option -DM is new");
    write_text("k.cl", "#define VALUE sizeof __DATE__\n" KERNEL);
    assert_string_equal(reason_after_build(""), "bypass: the source uses __DATE__");
}

static void explain_knows_removed_and_imported_entries(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_exit(RUN(KILN_PROGRAM, "cache", "export", "bundle"), 0);
    remove_tree(only_entry());
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_contains(last_reason(), "its entry was removed");

    remove_tree("cache");
    assert_exit(RUN(KILN_PROGRAM, "cache", "import", "bundle"), 0);
    assert_answer("7 miss", "KILN_CACHE_SALT=new", ANSWER, "k.cl");
    assert_string_equal(last_reason(), "miss: the salt differs");
}

static void warm_builds_the_latest_version_of_each_program_for_the_new_driver(void **state)
{
    (void)state;
    write_text("project/k.cl", "#include \"value.h\"\n" KERNEL);
    write_text("project/value.h", "#define VALUE 7\n");
    write_text("gone/k.cl", "#include \"gone.h\"\n" KERNEL);
    write_text("gone/gone.h", "#define VALUE 7\n");
    setenv("KILN_FINISH", "off", 1);
    assert_exit(RUN(KILN_PROGRAM, "build", "project/k.cl", "gone/k.cl"), 0);
    write_text("project/k.cl", "#include \"value.h\"\n\n" KERNEL);
    assert_exit(RUN(KILN_PROGRAM, "build", "project/k.cl"), 0);
    remove_tree("gone");
    remove_tree("cache/entries");
    unsetenv("KILN_FINISH");

    setenv("OCL_TEST_FAULTS", "driver=next", 1);
    struct process warm =
        RUN("sh", "-c", "cd / && exec env \"$0\" \"$1\" cache warm", FAULTS, KILN_PROGRAM);
    assert_exit(warm, 1);
    assert_string_equal(warm.out, "project/k.cl: built\n1 built, 0 up to date, 1 failed\n");
    assert_contains(warm.err, "gone/k.cl on ");
    assert_answer("7 hit", FAULTS, "KILN_FINISH=off", ANSWER, "project/k.cl");
    assert_contains(RUN(FAULTS, KILN_PROGRAM, "cache", "warm").out, "0 built, 1 up to date");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(explain_names_what_changed),
        SCRATCH_TEST(explain_knows_removed_and_imported_entries),
        SCRATCH_TEST(warm_builds_the_latest_version_of_each_program_for_the_new_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
