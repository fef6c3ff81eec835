/* Builds that cannot be finished or that miss on every run, as the commands show them. */
#include "scenario/scenario.h"

#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/recipe.h"
#include "cache/store/store.h"

#include <stdlib.h>
#include <unistd.h>

static const char kiln_command[] = KILN_PROGRAM;
static const char builder[] = BUILD_DIR "/tests/test_exec_builder";

#define CACHE(...) RUN(kiln_command, "cache", __VA_ARGS__)
#define EXEC(setting) RUN(setting, kiln_command, "exec", builder, "exit")
#define ONE "kernel void one(global int *out) { *out = 1; }\n"

static void assert_all_show(const char *state, const char *failure)
{
    static const char *const commands[] = {"list", "explain"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *text = CACHE(commands[i]).out, *json = CACHE(commands[i], "--json").out;
        assert_contains(text, state);
        assert_contains(text, failure);
        assert_contains(text, "  one");
        assert_lacks(text, "<");
        assert_contains(json, text_of("\"state\": \"%s\"", state));
        assert_contains(json, "\"name\": \"one\"");
        assert_contains(json, *failure ? failure : "\"failure\": \"\"");
    }
    const char *stats = CACHE("stats", "--json").out;
    assert_contains(stats, text_of("\"pending\": %d,", strcmp(state, "pending") == 0));
    assert_contains(stats, text_of("\"failed\": %d,", strcmp(state, "failed") == 0));
    assert_contains(stats, *failure ? failure : "\"failure\": \"\"");
    assert_contains(CACHE("stats").out, failure);
}

static void assert_one_warning(struct process run, const char *failure)
{
    assert_exit(run, 0);
    assert_contains(run.err, "warning: 1 cache entry could not be finished");
    assert_contains(run.err, failure);
    assert_string_equal(strchr(run.err, '\n'), "\n");
}

static void assert_wait_fails(const char *failure)
{
    struct process wait = CACHE("wait");
    assert_exit(wait, 1);
    assert_contains(wait.err, failure);
    assert_all_show("failed", failure);
}

/* Makes the only recipe that of a program which saw another device or compiler. */
static void alter_recipe(enum manifest_tag tag)
{
    const char *path = find_files("cache/recipes/*")[0];
    struct bytes old;
    struct recipe recipe;
    struct entry draft;
    struct buffer manifest = {0}, draft_file = {0}, file = {0};
    old.data = read_bytes(path, &old.size);
    assert_null(recipe_decode(old, &recipe));
    assert_null(entry_decode(recipe.draft, NULL, &draft));
    buffer_add(&manifest, draft.manifest);
    manifest.data[fields_find(draft.manifest, tag).data - draft.manifest.data] ^= 1;
    draft.manifest = buffer_bytes(&manifest);
    assert_true(entry_encode(&draft, &draft_file));
    recipe.draft = buffer_bytes(&draft_file);
    assert_true(recipe_encode(&recipe, &file));
    write_bytes(path, file.data, file.size);
    buffer_free(&manifest);
    buffer_free(&draft_file);
    buffer_free(&file);
}

static void missing_device_shows_everywhere_until_the_entry_is_finished(void **state)
{
    (void)state;
    assert_string_equal(EXEC("KILN_FINISH=off").err, "");
    assert_all_show("pending", "");
    alter_recipe(MANIFEST_DEVICE);
    assert_wait_fails("does not see the device");

    assert_one_warning(EXEC("KILN_FINISH=background"), "does not see the device");
    assert_all_show("pending", "does not see the device");
    assert_exit(CACHE("wait"), 0);
    assert_contains(CACHE("explain", "--json").out, "\"state\": \"finished\"");
    assert_int_equal(cache_stats().failed, 0);
    assert_string_equal(EXEC("KILN_FINISH=wait").err, "");
}

static void missing_compiler_shows_but_not_to_other_programs(void **state)
{
    (void)state;
    assert_exit(EXEC("KILN_FINISH=off"), 0);
    alter_recipe(MANIFEST_COMPILER);
    assert_wait_fails("does not find the compiler");
    setenv("KILN_CACHE_SALT", "another program", 1);
    assert_string_equal(EXEC("KILN_FINISH=off").err, "");
}

static void header_that_has_gone_is_named_until_a_later_build_is_finished(void **state)
{
    (void)state;
    require_pocl();
    write_text("made.h", ONE);
    const char *here = scratch_keep(getcwd(NULL, 0));
    setenv("BUILDER_SOURCE", text_of("#include \"%s/made.h\"\n", here), 1);
    assert_exit(EXEC("KILN_FINISH=off"), 0);
    remove_tree("made.h");
    assert_wait_fails("made.h");
    write_text("made.h", ONE "/* edited */\n");
    assert_exit(EXEC("KILN_FINISH=off"), 0);
    assert_exit(CACHE("wait"), 0);
    assert_int_equal(cache_stats().failed, 0);
}

static void finisher_that_cannot_start_is_reported(void **state)
{
    (void)state;
    setenv("KILN_FINISHER", "/missing/finisher", 1);
    assert_one_warning(EXEC("KILN_FINISH=background"), "cannot start the finisher");
    assert_all_show("pending", "cannot start the finisher");
    assert_exit(CACHE("wait"), 1);
}

static void binary_that_does_not_load_fails_the_wait(void **state)
{
    (void)state;
    setenv("OCL_TEST_FAULTS", "reject-create", 1);
    write_kernel();
    assert_answer("7 miss", FAULTS, "KILN_FINISH=background", ANSWER, "k.cl");
    struct process wait = CACHE("wait");
    assert_exit(wait, 1);
    assert_contains(wait.err, "k.cl: the finisher's ");
    assert_int_equal(cache_stats().failed, 1);
}

static void lasting_failure_is_reported_by_the_next_run(void **state)
{
    (void)state;
    assert_exit(EXEC("KILN_FINISH=off"), 0);
    const char *name = strrchr(find_files("cache/recipes/*")[0], '/') + 1;
    write_text(text_of("cache/failures/%.64s.failure", name), "it crashed");
    remove_tree("cache/recipes");
    assert_one_warning(EXEC("KILN_FINISH=wait"), "one: it crashed");
    assert_wait_fails("it crashed");
}

static const char *explain_after(const char *source)
{
    setenv("BUILDER_SOURCE", source, 1);
    assert_exit(EXEC("KILN_FINISH=off"), 0);
    return CACHE("explain", "-n", "1").out;
}

static void explain_quotes_what_differs_in_a_generated_source(void **state)
{
    (void)state;
    assert_contains(explain_after(ONE "constant int run_17 = 0;"), "first build");
    assert_contains(explain_after("kernel void one(global float *x, float a) { x[1] *= a; }"),
                    "line 1: ");
    assert_contains(explain_after(ONE "constant int run_42 = 0;"),
                    "one: miss: the source changed\n"
                    "    line 2: \"constant int run_17 = 0;\" → \"constant int run_42 = 0;\"\n");
    assert_contains(explain_after("kernel void k_17() {} kernel void a() {}\n"
                                  "kernel void b() {} kernel void c() {}"),
                    " and 1 more: miss: it is the first build");
    assert_contains(explain_after("kernel void k_42() {} kernel void a() {}\n"
                                  "kernel void b() {} kernel void c() {}"),
                    "line 1: \"kernel void k_17() ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(missing_device_shows_everywhere_until_the_entry_is_finished),
        SCRATCH_TEST(missing_compiler_shows_but_not_to_other_programs),
        SCRATCH_TEST(header_that_has_gone_is_named_until_a_later_build_is_finished),
        SCRATCH_TEST(finisher_that_cannot_start_is_reported),
        SCRATCH_TEST(binary_that_does_not_load_fails_the_wait),
        SCRATCH_TEST(lasting_failure_is_reported_by_the_next_run),
        SCRATCH_TEST(explain_quotes_what_differs_in_a_generated_source),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
