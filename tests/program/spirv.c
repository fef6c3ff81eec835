/* SPIR-V, on a driver that takes it. */
#include "runtime/fixture.h"

#include <stdlib.h>

static const char *module;
static size_t module_size;

/* Leaves scale.spv in the working folder. */
static void assemble(void)
{
    if (!*SPIRV_ASSEMBLER)
        skip_because("spirv-as (spirv-tools) is not installed");
    assert_exit(RUN(SPIRV_ASSEMBLER, "--target-env", "spv1.0",
                    SOURCE_DIR "/tests/program/scale.spvasm", "-o", "scale.spv"),
                0);
    module = read_bytes("scale.spv", &module_size);
}

/* The loader reads this once, at the first test that opens a kiln. */
static void use_spirv_driver(void)
{
    if (!*SPIRV_VENDORS)
        skip_because("PoCL 7.1, which takes SPIR-V, is not installed: see docs/testing.md");
    assemble();
    setenv("OCL_ICD_VENDORS", SPIRV_VENDORS, 1);
    unsetenv("OCL_ICD_FILENAMES");
    unsetenv("KILN_DEVICE");
}

static cl_uint scale_five(kiln *own, cl_program program)
{
    cl_uint value = 5;
    cl_mem data = kiln_array(own, &value, 1);
    kiln_run(own, kiln_kernel(own, program, "scale"), kiln_1d(1), data);
    kiln_read(own, data, &value, sizeof value);
    assert_fine(own);
    return value;
}

static cl_program with_constant(kiln *own, cl_uint id, cl_uint value)
{
    return kiln_program_create(
        own, KILN_PROGRAM_OPTIONS(.spirv = module, .spirv_size = module_size, .constant_count = 1,
                                  .constants = &(kiln_constant){id, sizeof value, &value}));
}

static void each_value_of_a_constant_has_its_own_entry(void **state)
{
    (void)state;
    use_spirv_driver();
    for (kiln_outcome outcome = KILN_MISS; outcome <= KILN_HIT; outcome++) {
        kiln *own = kiln_open(NULL);
        cl_program plain = kiln_program_file(own, "scale.spv", NULL);
        cl_program tripled = with_constant(own, 7, 3);
        assert_int_equal(scale_five(own, plain), 10);
        assert_int_equal(scale_five(own, tripled), 15);
        assert_int_equal(kiln_program_describe(own, plain)->outcome, outcome);
        assert_int_equal(kiln_program_describe(own, tripled)->outcome, outcome);
        kiln_close(own);
    }
}

static void wrong_modules_and_constants_are_named(void **state)
{
    (void)state;
    use_spirv_driver();
    kiln *own = kiln_open(KILN_OPTIONS(.cache = KILN_CACHE_OFF));
    with_constant(own, 8, 3);
    assert_failed(own, CL_INVALID_SPEC_ID, "no specialization constant 8");
    for (size_t size = 4; size < module_size; size++) {
        kiln_program_create(own, KILN_PROGRAM_OPTIONS(.spirv = module, .spirv_size = size));
        assert_failed(own, CL_INVALID_VALUE, "cut short");
    }
    kiln_program_create(own, KILN_PROGRAM_OPTIONS(.spirv = "kernel", .spirv_size = 6));
    assert_failed(own, CL_INVALID_VALUE, "is not SPIR-V");
    kiln_close(own);
}

static void command_runs_a_module(void **state)
{
    (void)state;
    use_spirv_driver();
    struct process run = RUN(KILN_PROGRAM, "run", "scale.spv", "scale", "--global", "1",
                             "data=u32:21", "--print", "data");
    assert_exit(run, 0);
    assert_string_equal(run.out, "42\n");
    assert_contains(RUN(KILN_PROGRAM, "run", "scale.spv", "scale", "--global", "1", "x=1").err,
                    "unknown argument 'x'; the kernel is scale(int* data)");

    write_text("nameless.spvasm",
               RUN("grep", "-v", "OpName", SOURCE_DIR "/tests/program/scale.spvasm").out);
    assert_exit(
        RUN(SPIRV_ASSEMBLER, "--target-env", "spv1.0", "nameless.spvasm", "-o", "scale.spv"), 0);
    run = RUN(KILN_PROGRAM, "run", "scale.spv", "scale", "--global", "1", "x=-4", "--print", "x");
    assert_string_equal(run.out, "-8\n");
    assert_contains(run.err, "taken in order");
}

static void device_without_spirv_is_named(void **state)
{
    (void)state;
    assemble();
    struct process build = RUN(KILN_PROGRAM, "build", "scale.spv");
    if (build.status == 0)
        skip_because("the default device takes SPIR-V");
    assert_exit(build, 1);
    assert_contains(build.err, "scale.spv is SPIR-V, which ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(each_value_of_a_constant_has_its_own_entry),
        SCRATCH_TEST(wrong_modules_and_constants_are_named),
        SCRATCH_TEST(command_runs_a_module),
        SCRATCH_TEST(device_without_spirv_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
