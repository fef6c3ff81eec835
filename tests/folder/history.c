/* kiln cache explain and warm. */
#include "compile/finish/history.h"
#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/recipe.h"
#include "cache/store/store.h"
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

/* Records a miss of k.cl, as a build at that time would have. */
static void record_variant(uint64_t time, const char *source, int variant)
{
    struct buffer manifest = {0}, draft = {0}, file = {0};
    fields_add(&manifest, MANIFEST_SOURCE, bytes_of(source));
    fields_add(&manifest, MANIFEST_OPTION, bytes_of(text_of("-DN=%d", variant)));
    struct digest key = digest_of(buffer_bytes(&manifest));
    assert_true(entry_encode(
        &(struct entry){.manifest = buffer_bytes(&manifest), .name = bytes_of("k.cl")}, &draft));
    assert_true(recipe_encode(&(struct recipe){.draft = buffer_bytes(&draft),
                                               .reason = bytes_of(HISTORY_NO_ENTRY),
                                               .time = time},
                              &file));
    write_bytes(text_of("cache/%s", store_path(AREA_HISTORY, &key).text), file.data, file.size);
    buffer_free(&manifest);
    buffer_free(&draft);
    buffer_free(&file);
}

static void explain_finds_the_same_variant_among_many(void **state)
{
    (void)state;
    for (int i = 0; i < 200; i++)
        record_variant((uint64_t)i, "old", i);
    record_variant(200, "new", 3);
    assert_string_equal(last_reason(), "miss: the source changed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(explain_names_what_changed),
        SCRATCH_TEST(explain_knows_removed_and_imported_entries),
        SCRATCH_TEST(warm_builds_the_latest_version_of_each_program_for_the_new_driver),
        SCRATCH_TEST(explain_finds_the_same_variant_among_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
