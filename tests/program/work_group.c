/* A program's kernels, their limits, and work-groups for them. */
#include "runtime/fixture.h"

static const char source[] =
    "__kernel void answer(__global int *out) { *out = get_local_size(0); }\n"
    "__kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(__global int *out)\n"
    "{ __local int room[64]; room[get_local_id(0)] = *out; barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  *out = room[*out]; }\n";

static cl_kernel kernel(const char *name)
{
    return kiln_kernel(k, kiln_program(k, source, NULL), name);
}

static void all_kernels_are_those_that_lookups_give(void **state)
{
    (void)state;
    cl_program program = kiln_program(k, source, NULL);
    cl_kernel all[3] = {0};
    assert_int_equal(kiln_kernels(k, program, NULL, 0), 2);
    assert_int_equal(kiln_kernels(k, program, all, 3), 2);
    assert_true(all[0] != all[1] && !all[2]);
    assert_true(all[0] == kernel("answer") || all[1] == kernel("answer"));
    assert_ptr_equal(kiln_kernel_program(k, all[0]), program);
}

static void program_of_a_raw_kernel_outlives_it(void **state)
{
    (void)state;
    cl_program raw =
        clCreateProgramWithSource(kiln_context(k), 1, (const char *[]){source}, NULL, NULL);
    assert_int_equal(kiln_program_build(k, raw, "-cl-kernel-arg-info"), CL_SUCCESS);
    cl_kernel raw_kernel = clCreateKernel(raw, "answer", NULL);
    cl_program kept = kiln_kernel_program(k, raw_kernel);
    clReleaseKernel(raw_kernel);
    clReleaseProgram(raw);
    assert_ptr_equal(kept, raw);
    assert_int_equal(answer_of_program(k, kept), 1);
}

static void limits_are_the_kernel_s(void **state)
{
    (void)state;
    kiln_limits limits = {.struct_size = sizeof limits};
    assert_int_equal(kiln_kernel_limits(k, kernel("fixed"), &limits), CL_SUCCESS);
    assert_memory_equal(limits.required, ((size_t[]){4, 2, 1}), sizeof limits.required);
    assert_true(limits.most_items >= 8 && limits.multiple >= 1);
    kiln_range range = kiln_padded(k, kernel("fixed"), kiln_2d(9, 3));
    assert_true(range.global[0] == 12 && range.global[1] == 4 && range.local[0] == 4);
    skip_unless_local_memory_is_reported();
    assert_true(limits.local_memory >= 256);
}

static void chosen_groups_are_always_valid(void **state)
{
    (void)state;
    cl_kernel answer = kernel("answer");
    kiln_limits limits = {.struct_size = sizeof limits};
    kiln_kernel_limits(k, answer, &limits);
    uint64_t seed = 3;
    for (int round = 0; round < 2000; round++) {
        kiln_range range = {.dimensions = 1 + (cl_uint)random_below(&seed, 3)};
        for (cl_uint i = 0; i < range.dimensions; i++)
            range.global[i] = 1 + random_below(&seed, (uint64_t)1 << random_below(&seed, 14));
        kiln_range fitted = kiln_fitted(k, answer, range), padded = kiln_padded(k, answer, range);
        size_t fitted_items = 1, padded_items = 1;
        for (cl_uint i = 0; i < range.dimensions; i++) {
            assert_true(fitted.global[i] == range.global[i] &&
                        range.global[i] % fitted.local[i] == 0);
            assert_true(padded.global[i] % padded.local[i] == 0 &&
                        padded.global[i] >= range.global[i] &&
                        padded.global[i] - range.global[i] < padded.local[i]);
            assert_true(fitted.local[i] <= limits.most_along[i] &&
                        padded.local[i] <= limits.most_along[i]);
            fitted_items *= fitted.local[i];
            padded_items *= padded.local[i];
        }
        assert_true(fitted_items <= limits.most_items && padded_items <= limits.most_items);
    }
    assert_int_equal(kiln_fitted(k, answer, kiln_1d(1920)).local[0] % limits.multiple, 0);
    assert_int_equal(kiln_padded(k, answer, kiln_1d(1009)).global[0], 1024);
    assert_int_equal(kiln_round_up(SIZE_MAX - 1, 4), SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(all_kernels_are_those_that_lookups_give),
        KILN_TEST(program_of_a_raw_kernel_outlives_it),
        KILN_TEST(limits_are_the_kernel_s),
        KILN_TEST(chosen_groups_are_always_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
