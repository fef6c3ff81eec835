/* How kiln run launches kernels, and how it fails. */
#include "cli/run_support.h"

#define SAXPY "saxpy --global 3 a=2 x=1,2,3 y=10,20,30"

static void arguments_are_matched_by_name(void **state)
{
    (void)state;
    assert_string_equal(output_of("saxpy --print y y=10,20,30 a=2 --global 3 x=1,2,3"),
                        "12\n24\n36\n");
}

static void work_groups_share_local_memory(void **state)
{
    (void)state;
    assert_string_equal(output_of("group_sums --global 6 --local 3 x=1,2,3,4,5,6 sums=zeros:2 "
                                  "scratch=local:3 --print sums"),
                        "6\n15\n");
    assert_contains(failure_of(2, "group_sums --global 1 x=1 sums=0 scratch=3"), "local:N");
}

static void repeat_works_on_the_same_buffers_and_reports_times(void **state)
{
    (void)state;
    struct process process = run_kernel(SAXPY " --repeat 5 --print y");
    assert_exit(process, 0);
    assert_string_equal(process.out, "20\n40\n60\n");
    assert_contains(process.err, "saxpy: 5 launches");
}

static void wrong_name_is_shown_beside_the_signature(void **state)
{
    (void)state;
    assert_contains(failure_of(2, SAXPY " z=1"),
                    "unknown argument 'z'; the kernel is saxpy(float a, float* x, float* y)");
    assert_contains(failure_of(2, "saxpy --global 1 a=1 y=1"), "missing argument 'x'");
    assert_contains(failure_of(2, SAXPY " --print a"), "--print: there is no global buffer 'a'");
    assert_contains(failure_of(2, SAXPY " --print y --save z=z.npy"), "buffer 'z'");
}

static void unknown_kernel_lists_the_others(void **state)
{
    (void)state;
    assert_contains(failure_of(2, "sapxy --global 1"), "group_sums");
}

static void wrong_usage_names_the_word(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"--global 1 a=1", "a FILE and a KERNEL"},
        {"saxpy a=1", "needs --global"},
        {"saxpy --global 4 --local 0", "not '0'"},
        {"saxpy --global -1", "not '-1'"},
        {"saxpy --global 1,2,3,4", "not '1,2,3,4'"},
        {"saxpy --global 4294967296,4294967296", "too large"},
        {"saxpy --global 4,4 --local 2", "differ in dimensions"},
        {SAXPY " --global 3", "--global is given twice"},
        {SAXPY " --repeat 0", "--repeat"},
        {SAXPY " a=3", "argument 'a' is given twice"},
        {SAXPY " 7", "'7' is not of the form NAME=VALUE"},
        {SAXPY " --save y", "NAME=FILE.npy"},
        {SAXPY " --save x=out.npy --save y=out.npy", "out.npy twice"},
        {SAXPY " --print", "--print needs a value"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(failure_of(2, cases[i][0]), cases[i][1]);
}

static void group_size_that_the_device_refuses_is_wrong_usage(void **state)
{
    (void)state;
    assert_contains(failure_of(2, "poke --global 1000000 --local 1000000 out=0 index=0"), "poke");
}

static void bad_output_path_stops_the_run_before_any_result(void **state)
{
    (void)state;
    assert_contains(failure_of(1, SAXPY " --print y --save x=x.npy --save y=absent/y.npy"),
                    "cannot write absent/y.npy: No such file");
    assert_int_equal(count_files("*.npy") + count_files(".kiln*"), 0);
}

static void array_can_be_saved_to_standard_output(void **state)
{
    (void)state;
    assert_memory_equal(output_of(SAXPY " --save y=/dev/stdout"), "\x93NUMPY\1", 7);
    assert_contains(failure_of(1, SAXPY " --save y=/dev/full"), "No space");
}

static void write_past_the_end_fails_and_spares_the_outputs(void **state)
{
    (void)state;
    write_text("y.npy", "old");
    assert_contains(failure_of(1, "saxpy --global 4 a=2 x=1,2,3 y=1,2,3 --print y --save y=y.npy"),
                    "kernel 'saxpy' wrote past the end of 'y', which has 3 elements");
    assert_string_equal(read_bytes("y.npy", NULL), "old");
}

static void read_past_the_end_is_suspected_from_its_nan(void **state)
{
    (void)state;
    struct process process = run_kernel("saxpy --global 3 a=2 x=1,2 y=zeros:3 --print y");
    assert_exit(process, 0);
    assert_string_equal(process.out, "2\n4\nnan\n");
    assert_contains(process.err, "'x' has 2 elements for a global size of 3");
}

static void crash_names_the_kernel_and_the_buffer(void **state)
{
    (void)state;
    if (RUN((KILN_PROGRAM), "devices", "--device", "cpu").status != 0)
        skip_because("there is no CPU device");
    assert_contains(failure_of(1, "poke --device cpu --global 1 out=0,0 index=100000 --print out"),
                    "kernel 'poke' read or wrote outside 'out', which has 2 elements");
    assert_contains(failure_of(1, "poke --device cpu --global 1 out=0 index=0x100000000000000"),
                    "kernel 'poke' crashed; the likely cause is an index outside a buffer");
}

/* The kernel calls a function of LLVM's that exists only for GPUs. */
static void failure_in_the_drivers_compiler_is_not_blamed_on_an_index(void **state)
{
    (void)state;
    if (!strstr(RUN((KILN_PROGRAM), "devices", "--device", "cpu").out, "Portable"))
        skip_because("it is about PoCL, which compiles a kernel at its launch");
    write_text("gpu.cl", "int item(void) __asm__(\"llvm.amdgcn.workitem.id.x\");\n"
                         "__kernel void k(__global int *out) { *out = item(); }\n");
    struct process process = RUN("KILN_CACHE=off", (KILN_PROGRAM), "run", "gpu.cl", "k", "--device",
                                 "cpu,Portable", "--global", "1", "out=0");
    assert_exit(process, 1);
    assert_contains(process.err,
                    "the driver failed while it compiled, linked or started kernel 'k'");
    assert_lacks(process.err, "index");
}

static void images_are_refused(void **state)
{
    (void)state;
    write_text("image.cl", "kernel void look(read_only image2d_t picture) {}\n");
    struct process process = RUN("KILN_CACHE=off", (KILN_PROGRAM), "run", "image.cl", "look",
                                 "--global", "1", "picture=zeros:4x4");
    assert_exit(process, 2);
    assert_contains(process.err, "argument 'picture' is image2d_t");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(arguments_are_matched_by_name),
        SCRATCH_TEST(work_groups_share_local_memory),
        SCRATCH_TEST(repeat_works_on_the_same_buffers_and_reports_times),
        SCRATCH_TEST(wrong_name_is_shown_beside_the_signature),
        SCRATCH_TEST(unknown_kernel_lists_the_others),
        SCRATCH_TEST(wrong_usage_names_the_word),
        SCRATCH_TEST(group_size_that_the_device_refuses_is_wrong_usage),
        SCRATCH_TEST(bad_output_path_stops_the_run_before_any_result),
        SCRATCH_TEST(array_can_be_saved_to_standard_output),
        SCRATCH_TEST(write_past_the_end_fails_and_spares_the_outputs),
        SCRATCH_TEST(read_past_the_end_is_suspected_from_its_nan),
        SCRATCH_TEST(crash_names_the_kernel_and_the_buffer),
        SCRATCH_TEST(failure_in_the_drivers_compiler_is_not_blamed_on_an_index),
        SCRATCH_TEST(images_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
