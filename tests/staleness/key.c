/* Options, drivers, devices and variables each have entries of their own. */
#include "scenario/scenario.h"

#include <stdlib.h>

static void changed_option_is_rebuilt(void **state)
{
    (void)state;
    write_text("k.cl", KERNEL);
    assert_answer("2 miss", ANSWER, "k.cl", "-DVALUE=1 -DVALUE=2");
    assert_answer("1 miss", LOOK_ONLY, ANSWER, "k.cl", "-DVALUE=2 -DVALUE=1");
    assert_answer("2 hit", ANSWER, "k.cl", "-DVALUE=1 -DVALUE=2");
}

static void order_of_include_folders_counts(void **state)
{
    (void)state;
    write_text("k.cl", "#include <a.h>\n" KERNEL);
    write_text("one/a.h", "#define VALUE 1\n");
    write_text("two/a.h", "#define VALUE 2\n");
    assert_answer("1 miss", ANSWER, "k.cl", "-Ione -Itwo");
    assert_answer("2 miss", LOOK_ONLY, ANSWER, "k.cl", "-Itwo -Ione");
}

static void changed_driver_version_device_or_platform_is_rebuilt(void **state)
{
    (void)state;
    write_kernel();
    const char *const identities[] = {"driver=580", "driver=590", "driver=590,device=Other",
                                      "driver=590,stranger"};
    for (size_t i = 0; i < 2 * COUNT_OF(identities); i++) {
        setenv("OCL_TEST_FAULTS", identities[i % COUNT_OF(identities)], 1);
        assert_answer(i < COUNT_OF(identities) ? "7 miss" : "7 hit", FAULTS, ANSWER, "k.cl");
    }
}

static void variable_that_changes_code_is_rebuilt_and_others_hit(void **state)
{
    (void)state;
    require_pocl();
    write_text("k.cl", KERNEL);
    setenv("POCL_EXTRA_BUILD_FLAGS", "-DVALUE=1", 1);
    assert_answer("1 miss", ANSWER, "k.cl");
    assert_answer("1 hit", "POCL_MAX_PTHREAD_COUNT=1", ANSWER, "k.cl");
    assert_answer("1 miss", LOOK_ONLY, "POCL_VECTORIZER_REMARKS=0", ANSWER, "k.cl");
    assert_answer("2 miss", LOOK_ONLY, "POCL_EXTRA_BUILD_FLAGS=-DVALUE=2", ANSWER, "k.cl");
}

static void header_found_through_the_driver_s_variable_is_rebuilt(void **state)
{
    (void)state;
    require_pocl();
    setenv("POCL_EXTRA_BUILD_FLAGS", "-Iextra", 1);
    write_text("k.cl", "#include <a.h>\n" KERNEL);
    write_text("extra/a.h", "#define VALUE 1\n");
    assert_answer("1 miss", ANSWER, "k.cl");
    assert_answer("1 hit", ANSWER, "k.cl");
    write_text("extra/a.h", "#define VALUE 2\n");
    assert_answer("2 miss", LOOK_ONLY, ANSWER, "k.cl");
}

static int answer_on(const kiln *both, size_t device, cl_program program)
{
    kiln *k = kiln_open(
        KILN_OPTIONS(.context = kiln_context(both), .device = text_of("index=%zu", device)));
    int value = launch_answer(k, program);
    kiln_close(k);
    return value;
}

static void check_both_devices(int value, kiln_outcome outcome)
{
    kiln *both = kiln_open(KILN_OPTIONS(.device = "pocl", .all_devices = true));
    cl_program program = kiln_program_file(both, "k.cl", NULL);
    if (!program)
        fail_msg("%s", kiln_error(both));
    assert_int_equal(kiln_program_describe(both, program)->outcome, outcome);
    assert_int_equal(answer_on(both, 0, program), value);
    assert_int_equal(answer_on(both, 1, program), value);
    kiln_close(both);
}

static void two_devices_in_one_context_hit_only_if_both_entries_are_good(void **state)
{
    (void)state;
    require_pocl();
    write_text("k.cl", "#include \"a.h\"\n" KERNEL);
    write_text("a.h", "#define VALUE 7\n");
    assert_answer("7 miss", "POCL_DEVICES=pthread", ANSWER, "k.cl");
    const char *first = only_entry();
    setenv("POCL_DEVICES", "pthread basic", 1);
    check_both_devices(7, KILN_MISS);
    assert_answer("7 hit", "POCL_DEVICES=basic", ANSWER, "k.cl");

    char **entries = find_files("cache/entries/*");
    write_text(entries[strcmp(entries[0], first) == 0], "no longer the second device's entry");
    check_both_devices(7, KILN_MISS);
    check_both_devices(7, KILN_HIT);

    write_text("a.h", "#define VALUE 8\n");
    setenv("KILN_CACHE", "readonly", 1);
    check_both_devices(8, KILN_MISS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(changed_option_is_rebuilt),
        SCRATCH_TEST(order_of_include_folders_counts),
        SCRATCH_TEST(changed_driver_version_device_or_platform_is_rebuilt),
        SCRATCH_TEST(variable_that_changes_code_is_rebuilt_and_others_hit),
        SCRATCH_TEST(header_found_through_the_driver_s_variable_is_rebuilt),
        SCRATCH_TEST(two_devices_in_one_context_hit_only_if_both_entries_are_good),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
