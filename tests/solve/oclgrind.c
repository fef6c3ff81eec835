/* The solver's kernels under Oclgrind, which reports races, stray accesses and split barriers. The
 * tests start this program again under it, with the name of a job. */
#include "solve/layouts.h"

static const char *self = BUILD_DIR "/tests/test_solve_oclgrind";

static void check_methods(struct layout layout)
{
    uint64_t seed = layout.n;
    for (kiln_method method = KILN_METHOD_JACOBI; method <= KILN_METHOD_BICGSTAB; method++)
        layout_check(layout, method, 2, &seed);
}

static void run_every_kernel(cl_device_type tuned_for, size_t long_row)
{
    const struct layout layouts[] = {
        {KILN_FLOAT, tuned_for, .n = 37, .augmented = true},
        {KILN_DOUBLE, tuned_for, .n = 67, .gap = 2, .home = IN_BUFFERS},
        {KILN_FLOAT, tuned_for, .n = 261, .longest = 100, .home = IN_BUFFERS},
        {KILN_DOUBLE, tuned_for, .n = 19, .longest = long_row, .home = IN_BUFFERS}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        check_methods(layouts[i]);
}

static int do_job(const char *job)
{
    if (group_open(NULL))
        return 1;
    if (strcmp(job, "gpu") == 0) {
        run_every_kernel(CL_DEVICE_TYPE_GPU, 17 * kiln_device_describe(k)->max_work_group_size);
    } else if (strcmp(job, "cpu") == 0) {
        run_every_kernel(CL_DEVICE_TYPE_CPU, 16500);
    } else {
        const char *source = "__kernel void race(__global int *out) { *out = get_global_id(0); }";
        kiln_run(k, kiln_kernel(k, kiln_program(k, source, NULL), "race"), kiln_1d(2),
                 kiln_zeros(k, KILN_INT, 1));
        kiln_wait(k);
    }
    return fixture_close(NULL) ? 1 : 0;
}

static void kernels_for_gpus_are_clean(void **state)
{
    (void)state;
    assert_string_equal(oclgrind_reports(self, "gpu"), "");
}

static void kernels_for_cpus_are_clean(void **state)
{
    (void)state;
    assert_string_equal(oclgrind_reports(self, "cpu"), "");
}

static void race_would_be_reported(void **state)
{
    (void)state;
    assert_contains(oclgrind_reports(self, "race"), "data race");
}

int main(int count, char **arguments)
{
    if (count > 1)
        return do_job(arguments[1]);
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(kernels_for_gpus_are_clean),
        SCRATCH_TEST(kernels_for_cpus_are_clean),
        SCRATCH_TEST(race_would_be_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
