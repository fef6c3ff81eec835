/* Definitions behave as in a C compiler, and names that a driver breaks on are refused. */
#include "runtime/fixture.h"

#include <stdio.h>
#include <string.h>

static const char source[] = "#ifndef V\n#define V -1\n#endif\n"
                             "kernel void answer(global int *out) { *out = V; }\n";

static cl_program build(const char *text, const char *first, const char *second,
                        const char *options)
{
    const char *defines[] = {first, second};
    return kiln_program_create(k, KILN_PROGRAM_OPTIONS(.source = text, .name = "k.cl",
                                                       .options = options, .defines = defines,
                                                       .define_count = second ? 2 : first != NULL));
}

static void the_last_definition_wins(void **state)
{
    (void)state;
    static const struct {
        const char *first, *second, *options;
        int wanted;
    } cases[] = {
        {"V=2", "V=7", NULL, 7},
        {"V=(1 + 1)", "V=7", NULL, 7},
        {"V=7", "V=(1 + 1)", NULL, 2},
        {"V(x)=x + 1", "V=(1 + 2)", "-Werror", 3},
        {"V=(1 + 1)", "VV=(2 + 2)", "-D V=7", 7},
        {"V=(1 + 1)", NULL, "-UV", -1},
        {"V=2", NULL, "-DV=3 -U V -DV=4", 4},
        {NULL, NULL, "-DV=3 -UV", -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(
            answer_of_program(k, build(source, cases[i].first, cases[i].second, cases[i].options)),
            cases[i].wanted);
    build(source, NULL, NULL, "-UV=1");
    assert_failed(k, CL_INVALID_BUILD_OPTIONS, "-U takes a name");
}

static void no_definition_swallows_the_next(void **state)
{
    (void)state;
    assert_int_equal(answer_of_program(k, build(source, "A=what?\?/", "V=5", NULL)), 5);
    assert_int_equal(answer_of_program(k, build(source, "A=a\\", "V=(2 + 3)", NULL)), 5);
    assert_int_equal(answer_of_program(k, build(source, NULL, NULL,
                                                "-DA=?\?/ -DV=W+X+Y -DB=b\\ -DW=1 -DC=it's -DX=2 "
                                                "-DD=a//b -DY=4")),
                     7);
    static const char *const open[] = {"A=/*", "A(x/*)=1", "A=\"?\?/\"\" /*", "A=1\n#undef V"};
    for (size_t i = 0; i < COUNT_OF(open); i++) {
        build(source, open[i], "V=5", NULL);
        assert_failed(k, CL_INVALID_BUILD_OPTIONS, "runs past the end of one line");
    }
    static const char *const options[] = {"-DA=/* -DV=5 -DB=*/", "-DA=\"a ?\?/\" -DV=5"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        build(source, NULL, NULL, options[i]);
        assert_failed(k, CL_INVALID_BUILD_OPTIONS, "runs past the end of one line");
    }
}

static void definitions_leave_line_numbers_alone(void **state)
{
    (void)state;
    static const char line[] = "\n\nkernel void answer(global int *out) { *out = __LINE__; }\n";
    assert_int_equal(answer_of_program(k, build(line, "A=(1 + 1)", "B=b \\", "-UC")), 3);
    build("\n\nconstant int x = oops;\n", "A=(1 + 1)", "B=(2 + 2)", NULL);
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "k.cl:3:");
    build("\n\nconstant int x = A;\n", "A=(1 + oops)", NULL, NULL);
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "k.cl:3:");

    /* The same lines, written in the source, do count. */
    char own[256];
    snprintf(own, sizeof own, "#define A (1 + 1)\n\n\n\n%s", line);
    assert_int_equal(answer_of_program(k, build(line, "A=(1 + 1)", NULL, NULL)), 3);
    assert_int_equal(answer_of_program(k, build(own, NULL, NULL, NULL)), 7);
}

static void kernel_with_a_long_name_runs_or_is_refused(void **state)
{
    (void)state;
    static const size_t lengths[] = {252, 253, 255, 256, 1100};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        char name[1101] = {0}, text[1200];
        memset(name, 'k', lengths[i]);
        snprintf(text, sizeof text, "kernel void %s(global int *out) { *out = 8; }", name);
        cl_program program = kiln_program(k, text, NULL);
        if (program || i == 0)
            assert_int_equal(answer_of(k, kiln_kernel(k, program, name)), 8);
        else
            assert_failed(k, CL_INVALID_KERNEL_NAME, "bytes long, but this driver takes at most");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(no_definition_swallows_the_next), KILN_TEST(definitions_leave_line_numbers_alone),
        KILN_TEST(kernel_with_a_long_name_runs_or_is_refused),
        KILN_TEST(the_last_definition_wins), /* last, since NVIDIA 580 keeps its -Werror */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
