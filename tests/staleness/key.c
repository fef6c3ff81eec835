/* Options, drivers, devices and variables each have entries of their own. */
#include "scenario/scenario.h"

#include <link.h>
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

/* The path of the Clang library that PoCL compiles with. */
static const char *clang_library(void)
{
    const char *log = RUN("LD_DEBUG=libs", KILN_PROGRAM, "devices").err, *lead = "calling init: ";
    for (const char *at = log; (at = strstr(at, lead));) {
        at += strlen(lead);
        const char *path = text_of("%.*s", (int)strcspn(at, "\n"), at);
        if (strstr(path, "/libclang-cpp"))
            return path;
    }
    return NULL;
}

static void rebuilt_compiler_with_the_same_version_misses_and_a_copy_of_it_hits(void **state)
{
    (void)state;
    require_pocl();
    const char *original = clang_library();
    size_t size = 0;
    char *library = original ? read_bytes(original, &size) : NULL;
    static const char note_head[] = {NT_GNU_BUILD_ID, 0, 0, 0, 'G', 'N', 'U', 0};
    char *note = library ? memmem(library, 4096, note_head, sizeof note_head) : NULL;
    if (!note) {
        skip_because("this PoCL has no Clang library with a build ID");
        return;
    }
    write_kernel();
    assert_answer("7 miss", ANSWER, "k.cl");

    const char *copy = text_of("elsewhere%s", strrchr(original, '/'));
    const char *path = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH", text_of("elsewhere:%s", path ? path : "elsewhere"), 1);
    write_bytes(copy, library, size);
    assert_string_equal(clang_library(), copy);
    assert_answer("7 hit", ANSWER, "k.cl");

    note[sizeof note_head] ^= 1;
    write_bytes(copy, library, size);
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_contains(RUN(KILN_PROGRAM, "cache", "explain").out, "libclang-cpp");
    assert_answer("7 hit", ANSWER, "k.cl");
}

/* PoCL's own cache goes by few of its variables, so it would answer the second build with the
 * first one's code. */
static void driver_s_own_cache_is_not_shared_between_keys(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    empty_driver_caches();
    const char *compiled = "Built a specialized WG function";
    setenv("POCL_DEBUG", "general", 1);
    setenv("KILN_CACHE", "readonly", 1);
    assert_contains(assert_answer("7 miss", ANSWER, "k.cl").err, compiled);
    assert_lacks(assert_answer("7 miss", ANSWER, "k.cl").err, compiled);
    assert_contains(
        assert_answer("7 miss", "POCL_FULL_REPLICATION_THRESHOLD=9", ANSWER, "k.cl").err, compiled);
}

static void variable_that_makes_the_driver_run_other_files_bypasses(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    assert_contains(
        assert_answer("7 bypass", "POCL_PATH_LLVM_SPIRV=own", "KILN_LOG=info", ANSWER, "k.cl").err,
        "POCL_PATH_LLVM_SPIRV makes the driver use other files");
}

static void live_program_is_not_shared_while_the_driver_may_run_other_files(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    setenv("POCL_PATH_LLVM_SPIRV", "own", 1);
    kiln *k = kiln_open(NULL);
    cl_program first = kiln_program_file(k, "k.cl", NULL);
    cl_program second = kiln_program_file(k, "k.cl", NULL);
    assert_true(first && second && first != second);
    kiln_close(k);
}

static void unknown_driver_bypasses_a_header_that_it_might_have_itself(void **state)
{
    (void)state;
    write_text("k.cl", "#if 0\n#include <vendor.h>\n#endif\n#define VALUE 7\n" KERNEL);
    struct process run = assert_answer("7 bypass", FAULTS, "OCL_TEST_FAULTS=stranger",
                                       "KILN_LOG=info", ANSWER, "k.cl");
    assert_contains(run.err, "may find vendor.h in a folder of its own");
}

/* The variables of every known driver count for an unknown one, so this needs no Intel driver. */
static void header_that_an_injected_definition_names_is_rebuilt(void **state)
{
    (void)state;
    write_text("k.cl", "#define NAME \"a.h\"\n#include NAME\n" KERNEL);
    write_text("a.h", "#define VALUE 7\n");
    write_text("b.h", "");
    setenv("NEOReadDebugKeys", "1", 1);
    setenv("InjectInternalBuildOptions", "-DNAME=<b.h>", 1);
    assert_answer("7 miss", FAULTS, "OCL_TEST_FAULTS=stranger", ANSWER, "k.cl");
    assert_answer("7 hit", FAULTS, "OCL_TEST_FAULTS=stranger", ANSWER, "k.cl");
    write_text("b.h", "/* edited */\n");
    assert_answer("7 miss", LOOK_ONLY, FAULTS, "OCL_TEST_FAULTS=stranger", ANSWER, "k.cl");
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
        SCRATCH_TEST(rebuilt_compiler_with_the_same_version_misses_and_a_copy_of_it_hits),
        SCRATCH_TEST(driver_s_own_cache_is_not_shared_between_keys),
        SCRATCH_TEST(variable_that_makes_the_driver_run_other_files_bypasses),
        SCRATCH_TEST(unknown_driver_bypasses_a_header_that_it_might_have_itself),
        SCRATCH_TEST(header_that_an_injected_definition_names_is_rebuilt),
        SCRATCH_TEST(variable_that_changes_code_is_rebuilt_and_others_hit),
        SCRATCH_TEST(header_found_through_the_driver_s_variable_is_rebuilt),
        SCRATCH_TEST(two_devices_in_one_context_hit_only_if_both_entries_are_good),
        /* After that one, which must be the first to open the driver in this process. */
        SCRATCH_TEST(live_program_is_not_shared_while_the_driver_may_run_other_files),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
