/* Kiln as a guest in a process: descriptors, children, locales, forks and exit. The checks that
 * must be made inside the process are in host.c. */
#include "surroundings/surroundings.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

static void require_driver_without_descriptors(void)
{
    if (strstr(platform_name(), "NVIDIA"))
        skip_because("NVIDIA's driver keeps descriptors of its own, and fails without them");
}

static void closed_descriptors_stay_the_programs_and_builds_are_cached(void **state)
{
    (void)state;
    require_driver_without_descriptors();
    assert_exit(RUN("KILN_TRACE=trace.json", HOST, "close-between-builds"), 0);
    assert_int_equal(count_files("cache/entries/*"), 2);
    assert_int_equal(count_in(read_bytes("trace.json", NULL), "\"miss\""), 2);
}

static void descriptors_may_be_closed_during_a_build_in_the_background(void **state)
{
    (void)state;
    require_driver_without_descriptors();
    write_text("value.h", "#define VALUE 7\n");
    write_text("k.cl", "#include \"value.h\"\n" KERNEL);
    gate_close(GATE_OF_PROGRAMS);
    struct process host = START(HOST, "close-during-a-build");
    gate_await_arrival(GATE_OF_PROGRAMS);
    write_text("replace", "");
    await_files("replace", 0);
    gate_open(GATE_OF_PROGRAMS);
    assert_exit(process_finish(host), 0);
}

static void numbers_of_closed_standard_streams_are_left_free(void **state)
{
    (void)state;
    require_driver_without_descriptors();
    assert_exit(RUN("KILN_LOG=info", HOST, "close-standard-streams"), 0);
    assert_int_equal(count_files("cache/entries/*"), 1);
    assert_string_equal(read_bytes("cache/locks", NULL), "");
}

static void folder_with_a_space_is_included_with_few_descriptors(void **state)
{
    (void)state;
    write_text("with space/value.h", "#define VALUE 7\n");
    write_text("k.cl", "#include <value.h>\n" KERNEL);
    assert_exit(
        RUN("sh", "-c", "ulimit -n 64 && exec \"$0\" build k.cl -I 'with space'", (KILN_PROGRAM)),
        0);
    assert_int_equal(count_files("cache/entries/*"), 1);
}

static void first_launches_work_however_children_are_discarded(void **state)
{
    (void)state;
    empty_driver_caches();
    assert_exit(RUN(HOST, "discard-children"), 0);
    assert_int_equal(count_files("cache/entries/*"), 1);
}

static void failure_of_the_finisher_is_seen_while_children_are_ignored(void **state)
{
    (void)state;
    assert_one_warning("ended with status 1", "KILN_FINISHER=/bin/false", "env",
                       "--ignore-signal=CHLD", TWO_PROGRAMS);
}

static void exit_handler_may_close_a_kiln_whose_driver_is_compiling(void **state)
{
    (void)state;
    static const char *const habits[] = {"exit-during-a-first-launch", "exit-from-a-thread",
                                         "exit-during-a-build"};
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        const char *empty =
            text_of("POCL_CACHE_DIR=%s/%s", (char *)scratch_keep(getcwd(NULL, 0)), habits[i]);
        assert_exit(RUN(empty, LOOK_ONLY, HOST, habits[i]), 0);
    }
}

static void use_after_a_fork_is_an_error_and_the_parent_goes_on(void **state)
{
    (void)state;
    /* A child lacks the driver's threads, so what those held looks leaked. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    assert_exit(RUN(LOOK_ONLY, HOST, "fork-at-each-stage"), 0);
    require_pocl();
    assert_exit(RUN(HOST, "fork-after-plain-opencl"), 0);
}

/* Turkish has a dotless i and a decimal comma. Pashto's decimal mark has two bytes. */
static void settings_messages_and_traces_are_the_same_in_any_locale(void **state)
{
    (void)state;
    static const char *const names[] = {"tr_TR", "ps_AF"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_exit(RUN("localedef", "-i", names[i], "-f", "UTF-8", text_of("./%s", names[i])), 0);
        assert_exit(RUN("LOCPATH=.", text_of("LC_ALL=%s", names[i]), "KILN_FINISH=WAIT",
                        "KILN_LOG=INFO", "KILN_LOCK_WAIT=0.5", "KILN_TRACE=trace.json", HOST,
                        "set-the-locale"),
                    0);
        json_t *trace = json_load_file("trace.json", 0, NULL);
        assert_non_null(trace);
        json_decref(trace);
    }
}

/* base/ascii.h has what to call in their place. */
static void libraries_import_no_function_that_follows_the_locale(void **state)
{
    (void)state;
    static const char *const names[] = {"strcasecmp",
                                        "strncasecmp",
                                        "strcasestr",
                                        "strcoll",
                                        "tolower",
                                        "toupper",
                                        "__ctype_tolower_loc",
                                        "__ctype_toupper_loc",
                                        "strtod",
                                        "strtof",
                                        "atof",
                                        "setlocale"};
    const char *imports =
        RUN("nm", "-Du", BUILD_DIR "/lib/libkiln.so", BUILD_DIR "/lib/libkiln-layer.so").out;
    assert_contains(imports, " uselocale@");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_lacks(imports, text_of(" %s@", names[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(closed_descriptors_stay_the_programs_and_builds_are_cached),
        SCRATCH_TEST(descriptors_may_be_closed_during_a_build_in_the_background),
        SCRATCH_TEST(numbers_of_closed_standard_streams_are_left_free),
        SCRATCH_TEST(folder_with_a_space_is_included_with_few_descriptors),
        SCRATCH_TEST(first_launches_work_however_children_are_discarded),
        SCRATCH_TEST(failure_of_the_finisher_is_seen_while_children_are_ignored),
        SCRATCH_TEST(exit_handler_may_close_a_kiln_whose_driver_is_compiling),
        SCRATCH_TEST(use_after_a_fork_is_an_error_and_the_parent_goes_on),
        SCRATCH_TEST(settings_messages_and_traces_are_the_same_in_any_locale),
        SCRATCH_TEST(libraries_import_no_function_that_follows_the_locale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
