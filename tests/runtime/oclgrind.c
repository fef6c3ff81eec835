/* Running Kiln's own kernels under Oclgrind. */
#include "runtime/oclgrind.h"

#include <stdlib.h>
#include <unistd.h>

/* The check for uninitialised values is left out: in version 21.10 that misses writes of
 * rectangles, and crashes. */
static const char *reports_of(const char *job)
{
    if (RUN("sh", "-c", "command -v oclgrind").status != 0)
        skip_because("Oclgrind is not installed");
    const char *program = scratch_keep(realpath("/proc/self/exe", NULL));
    unsetenv("KILN_DEVICE");
    /* Full groups take five times as long. */
    const char *group = getenv("TEST_SEEDS") ? "1024" : "32";
    struct process process = RUN(
        "CMOCKA_TEST_ABORT=1", "oclgrind", "--data-races", "--max-wgsize", group, "--max-errors",
        "5", "--log", text_of("%s/reports", (char *)scratch_keep(getcwd(NULL, 0))), program, job);
    const char *reports = count_files("reports") ? read_bytes("reports", NULL) : NULL;
    if (!reports || !*reports)
        assert_exit(process, 0);
    assert_non_null(reports);
    return reports;
}

static void kernels_for_gpus_are_clean(void **state)
{
    (void)state;
    assert_string_equal(reports_of("gpu"), "");
}

static void kernels_for_cpus_are_clean(void **state)
{
    (void)state;
    assert_string_equal(reports_of("cpu"), "");
}

static void race_would_be_reported(void **state)
{
    (void)state;
    assert_contains(reports_of("race"), "data race");
}

static void run_a_race(void)
{
    const char *source = "__kernel void race(__global int *out) { *out = get_global_id(0); }";
    kiln_run(k, kiln_kernel(k, kiln_program(k, source, NULL), "race"), kiln_1d(2),
             kiln_zeros(k, KILN_INT, 1));
    kiln_wait(k);
}

static int do_job(const char *job, kernel_runner *run)
{
    if (group_open(NULL))
        return 1;
    if (strcmp(job, "race") == 0)
        run_a_race();
    else
        run(strcmp(job, "gpu") == 0 ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
    return fixture_close(NULL) ? 1 : 0;
}

int oclgrind_main(int count, char **arguments, kernel_runner *run)
{
    if (count > 1)
        return do_job(arguments[1], run);
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(kernels_for_gpus_are_clean),
        SCRATCH_TEST(kernels_for_cpus_are_clean),
        SCRATCH_TEST(race_would_be_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
