/* A driver that only the program's own loader finds, as in a conda environment or a wheel. */
#include "support/support.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char kiln[] = KILN_PROGRAM;

/* Copies both programs to where their RPATH finds a loader of their own. That is the system's with
 * one variable renamed, so that it alone sees the drivers. */
static void install_environment(void)
{
    size_t size;
    char *loader = read_bytes(SYSTEM_LOADER, &size);
    static const char variable[] = "OCL_ICD_VENDORS";
    for (char *at; (at = memmem(loader, size, variable, strlen(variable)));)
        at[0] = 'X';
    write_bytes("own/libOpenCL.so.1", loader, size);
    assert_exit(RUN("cp", BUILD_DIR "/tests/test_exec_own_plain", "plain"), 0);
    assert_exit(RUN("cp", BUILD_DIR "/tests/test_exec_own_linked", "linked"), 0);
    const char *vendors = getenv(variable);
    if (vendors)
        setenv("XCL_ICD_VENDORS", vendors, 1);
    assert_int_equal(mkdir("empty", 0700), 0);
    setenv(variable, text_of("%s/empty", (char *)scratch_keep(getcwd(NULL, 0))), 1);
    unsetenv("OCL_ICD_FILENAMES");
    assert_int_not_equal(RUN(BUILD_DIR "/tests/test_exec_builder", "_exit").status, 0);
}

static const char *run_plain(void)
{
    struct process process = RUN(kiln, "exec", "--stats", "./plain", "_exit");
    assert_exit(process, 0);
    return process.err;
}

static void unchanged_program_misses_and_then_hits(void **state)
{
    (void)state;
    install_environment();
    assert_contains(run_plain(), "0 hits, 1 misses");
    assert_contains(run_plain(), "1 hits, 0 misses");
}

static void library_s_build_is_finished_and_warmed(void **state)
{
    (void)state;
    install_environment();
    assert_exit(RUN("./linked"), 0);
    assert_contains(RUN("KILN_LOG=info", "./linked").err, ": hit");

    remove_tree("cache/entries");
    assert_contains(RUN(kiln, "cache", "warm").out, "0 built, 0 up to date, 1 failed");
    struct process warm =
        RUN("OCL_ICD_VENDORS=", text_of("OPENCL_VENDOR_PATH=%s", getenv("OCL_ICD_VENDORS")), kiln,
            "cache", "warm");
    assert_contains(warm.out, "1 built, 0 up to date, 0 failed");
    assert_contains(RUN("KILN_LOG=info", "./linked").err, ": hit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(unchanged_program_misses_and_then_hits),
        SCRATCH_TEST(library_s_build_is_finished_and_warmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
