/* Built-in kernels, which only the test driver can run. */
#include "runtime/fixture.h"

#include <stdlib.h>

static kiln *open_with_builtins(void)
{
    setenv("OPENCL_LAYERS", BUILD_DIR "/tests/libtest_faults.so", 1);
    setenv("OCL_TEST_FAULTS", "built-in", 1);
    return kiln_open(NULL);
}

static void builtin_kernel_runs(void **state)
{
    (void)state;
    kiln *own = open_with_builtins();
    cl_program program = kiln_program_builtin(own, "answer");
    assert_int_equal(answer_of_program(own, program), 42);
    assert_int_equal(kiln_program_describe(own, program)->kernel_count, 1);
    kiln_close(own);
}

static void missing_builtin_kernel_names_the_device_and_its_offer(void **state)
{
    (void)state;
    kiln *own = open_with_builtins();
    assert_null(kiln_program_builtin(own, "answer;ans"));
    assert_failed(own, CL_INVALID_VALUE,
                  text_of("%s has no built-in kernel 'ans'; it has question;answer",
                          kiln_device_list(own)[0]->name));
    kiln_close(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(builtin_kernel_runs),
        SCRATCH_TEST(missing_builtin_kernel_names_the_device_and_its_offer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
