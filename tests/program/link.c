/* Separate compiles, libraries and links, from C and from the shell. */
#include "runtime/fixture.h"

#include <stdlib.h>
#include <unistd.h>

static const char caller[] = "int value(void);\n"
                             "__kernel void answer(__global int *out) { *out = value(); }\n";

static cl_program compile_value(kiln *owner, const char *header)
{
    return kiln_compile(owner,
                        KILN_PROGRAM_OPTIONS(.source = "#include \"sub/value.h\"\n"
                                                       "int value(void) { return VALUE; }\n",
                                             .headers = &(kiln_header){"sub/value.h", header},
                                             .header_count = 1));
}

static void every_step_is_cached_and_a_changed_header_is_seen(void **state)
{
    (void)state;
    for (int round = 0; round < 3; round++) {
        kiln *own = kiln_open(KILN_OPTIONS(.cache = KILN_CACHE_ON));
        cl_program object = compile_value(own, round < 2 ? "#define VALUE 3" : "#define VALUE 4");
        cl_program parts[] = {kiln_compile(own, KILN_PROGRAM_OPTIONS(.source = caller)),
                              kiln_link_library(own, &object, 1, NULL)};
        cl_program program = kiln_link(own, parts, 2, NULL);
        assert_fine(own);
        assert_int_equal(answer_of_program(own, program), round < 2 ? 3 : 4);
        assert_int_equal(kiln_program_describe(own, parts[0])->outcome,
                         round ? KILN_HIT : KILN_MISS);
        const cl_program changed[] = {object, parts[1], program};
        for (size_t i = 0; i < COUNT_OF(changed); i++)
            assert_int_equal(kiln_program_describe(own, changed[i])->outcome,
                             round == 1 ? KILN_HIT : KILN_MISS);
        kiln_run(own, kiln_kernel(own, program, "answer"), kiln_1d(1), 1L);
        /* Intel's CPU runtime links a cached object without its argument information. */
        if (!IS_ON_INTEL_CPU || round < 2)
            assert_failed(own, CL_INVALID_ARG_VALUE, "'out' is global int*");
        kiln_close(own);
    }
}

static void kernel_without_parameters_links(void **state)
{
    (void)state;
    cl_program object =
        kiln_compile(k, KILN_PROGRAM_OPTIONS(.source = "kernel void idle(void) {}"));
    cl_kernel idle = kiln_kernel(k, kiln_link(k, &object, 1, NULL), "idle");
    kiln_run(k, idle, kiln_1d(1));
    assert_int_equal(kiln_wait(k), CL_SUCCESS);
}

static void wrong_steps_are_named(void **state)
{
    (void)state;
    kiln_compile(k, KILN_PROGRAM_OPTIONS(.source = "\noops", .name = "part.cl"));
    assert_contains(kiln_error(k), "part.cl:2:1");
    assert_int_not_equal(kiln_error_clear(k), CL_SUCCESS);
    kiln_link(k, (cl_program[]){NULL}, 1, NULL);
    assert_failed(k, CL_INVALID_PROGRAM, "inputs[0] is no object or library");
    kiln_compile(k, KILN_PROGRAM_OPTIONS(.source = "", .headers = &(kiln_header){"../a.h", ""},
                                         .header_count = 1));
    assert_failed(k, CL_INVALID_VALUE, "goes up a folder");
    cl_program alone = kiln_compile(k, KILN_PROGRAM_OPTIONS(.source = caller));
    assert_null(kiln_link(k, &alone, 1, NULL));
    assert_failed(k, CL_LINK_PROGRAM_FAILURE, "does not link");
}

static void command_links_in_parallel_and_saves_what_run_can_load(void **state)
{
    (void)state;
    setenv("KILN_CACHE", "on", 1);
    write_text("my sources/caller é.cl", caller);
    write_text("value.cl", "#include <v.h>\nint value(void) { return V; }\n");
    write_text("my headers/v.h", "#define V 9\n");
    struct process build = RUN(KILN_PROGRAM, "build", "--link", "-j", "2", "my sources/caller é.cl",
                               "value.cl", "-I", "my headers", "-o", "all.bin");
    assert_exit(build, 0);
    assert_contains(build.out, "value.cl: miss");
    assert_contains(build.out, "1 kernel: answer");
    assert_int_equal(count_files("cache/entries/*"), 3);
    assert_int_equal(count_files("cache/recipes/*"), 0);
    if (IS_ON_INTEL_CPU)
        skip_because("Intel's CPU runtime links a cached object without its argument information");
    assert_string_equal(
        RUN(KILN_PROGRAM, "run", "all.bin", "answer", "--global", "1", "out=0", "--print", "out")
            .out,
        "9\n");
}

static void command_goes_on_past_a_failure_and_checks_its_options(void **state)
{
    (void)state;
    write_text("a.cl", answer_source);
    write_text("b.cl", "oops");
    struct process build = RUN(KILN_PROGRAM, "build", "-j3", "b.cl", "a.cl", "no.cl", "-DVALUE");
    assert_exit(build, 1);
    assert_contains(build.out, "a.cl: bypass");
    assert_contains(build.err, "b.cl:1:1");
    assert_contains(build.err, "cannot read no.cl");
    assert_exit(RUN(KILN_PROGRAM, "build", "-j0", "a.cl"), 2);
    assert_exit(RUN(KILN_PROGRAM, "build", "a.cl", "b.cl", "-o", "c.bin"), 2);
    assert_exit(RUN(KILN_PROGRAM, "build", "a.cl", "-o", "./a.cl"), 2);
    write_text("old.bin", "old");
    assert_exit(RUN(KILN_PROGRAM, "build", "b.cl", "-o", "old.bin"), 1);
    assert_string_equal(read_bytes("old.bin", NULL), "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(every_step_is_cached_and_a_changed_header_is_seen),
        KILN_TEST(kernel_without_parameters_links),
        KILN_TEST(wrong_steps_are_named),
        KILN_TEST(command_links_in_parallel_and_saves_what_run_can_load),
        KILN_TEST(command_goes_on_past_a_failure_and_checks_its_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
