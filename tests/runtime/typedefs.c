/* Arguments are checked through typedefs, and integers are converted if they fit. */
#include "runtime/fixture.h"

#include <stdio.h>
#include <string.h>

#define SCALE "kernel void scale(real a, global real *y) { y[0] *= a; }\n"

static size_t probes;

static void count_probes(kiln_log_level level, const char *message, void *user_data)
{
    (void)level, (void)user_data;
    probes += strstr(message, "asking the compiler") != NULL;
    assert_null(strstr(message, "did not answer"));
}

static kiln *open_counting(kiln_cache_mode cache)
{
    probes = 0;
    return kiln_open(KILN_OPTIONS(.cache = cache, .log_level = KILN_LOG_INFO, .log = count_probes));
}

static kiln_type type_of(kiln *owner, cl_program program, const char *kernel, size_t index)
{
    const kiln_signature *signature =
        kiln_kernel_signature(owner, kiln_kernel(owner, program, kernel));
    assert_fine(owner);
    return signature->parameters[index]->type;
}

static void assert_scales_floats(kiln *owner, cl_program program)
{
    float y = 3;
    cl_kernel scale = kiln_kernel(owner, program, "scale");
    cl_mem floats = kiln_array(owner, &y, 1);
    kiln_run(owner, scale, kiln_1d(1), 2, floats);
    assert_failed(owner, CL_INVALID_ARG_VALUE, "'a' is real (float), but int was passed");
    kiln_run(owner, scale, kiln_1d(1), 2.0f, kiln_zeros(owner, KILN_DOUBLE, 1));
    assert_failed(owner, CL_INVALID_ARG_VALUE, "is global real* (float*), but a buffer of double");
    kiln_run(owner, scale, kiln_1d(1), 2.0f, floats);
    kiln_read(owner, floats, &y, sizeof y);
    assert_fine(owner);
    assert_true(y == 6);
}

/* The macro PASTE keeps the text from settling anything, so that the compiler is asked. */
static void text_and_compiler_agree_on_every_kind_of_type(void **state)
{
    (void)state;
    static const char source[] =
        "#include \"real.h\"\n"
        "typedef real chained; typedef const chained fixed; typedef float3 point;\n"
        "typedef unsigned count; typedef signed char tiny; typedef unsigned long big;\n"
        "typedef INDEX place; typedef half storage; typedef global real *reals;\n"
        "typedef local int16 tile; typedef enum { OFF, ON } mode; typedef void anything;\n"
        "typedef struct body { float mass; } body;\n"
        "kernel void each(fixed a, point b, count c, tiny d, big e, place f, global storage *g,\n"
        "                reals h, tile *i, global mode *j, global anything *l, constant body *m,\n"
        "                global struct body *n) {}\n";
    const kiln_type wanted[] = {KILN_FLOAT,
                                KILN_VECTOR(KILN_FLOAT, 3),
                                KILN_UINT,
                                KILN_CHAR,
                                KILN_ULONG,
                                KILN_INT,
                                KILN_HALF,
                                KILN_FLOAT,
                                KILN_VECTOR(KILN_INT, 16),
                                KILN_UNTYPED,
                                KILN_UNTYPED,
                                KILN_UNTYPED,
                                KILN_UNTYPED};
    write_text("real.h", "#ifndef REAL_H\n#define REAL_H\ntypedef float real;\n#endif\n");
    write_text("all.cl", source);
    for (size_t asks = 0; asks < 2; asks++) {
        kiln *own = open_counting(KILN_CACHE_OFF);
        cl_program program = kiln_program_create(
            own,
            KILN_PROGRAM_OPTIONS(KILN_FILES("all.cl"), .options = "-Werror",
                                 KILN_DEFINES("INDEX=int", asks ? "PASTE(a, b)=a ## b" : "A")));
        for (size_t i = 0; i < COUNT_OF(wanted); i++)
            assert_int_equal(type_of(own, program, "each", i), wanted[i]);
        assert_int_equal(kiln_program_describe(own, program)->kernel_count, 1);
        assert_int_equal(probes, asks);
        kiln_close(own);
    }
}

static void misleading_text_is_left_to_the_compiler(void **state)
{
    (void)state;
    static const char *const starts[] = {
        "#ifdef WIDE\ntypedef long real;\n#else\ntypedef float real;\n#endif\n",
        "#if 0\n#define float long\n#endif\ntypedef float real;\n",
        "#define int float\ntypedef int real;\n",
        "#define NAME real\ntypedef float NAME;\nvoid f(void) { typedef int real; }\n",
        "#define MAKE(t) typedef t real;\nMAKE(float)\n#if 0\ntypedef int real;\n#endif\n",
        "typedef float other, real;\n#if 0\ntypedef int real;\n#endif\n",
        "#define T int\n#undef T\n#define T float\ntypedef T real;\n",
        "float typedef real;\nkernel void first(real a) {}\nvoid calls(void) { first(1); }\n",
    };
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        char source[512];
        snprintf(source, sizeof source, "%s" SCALE, starts[i]);
        assert_int_equal(type_of(k, kiln_program(k, source, NULL), "scale", 1), KILN_FLOAT);
    }
}

static void hits_and_saved_programs_keep_their_types(void **state)
{
    (void)state;
    const kiln_header header = {
        "real.h", "#if BITS == 32\ntypedef float real;\n#else\ntypedef long real;\n#endif\n"};
    for (int round = 0; round < 2; round++) {
        kiln *own = open_counting(KILN_CACHE_ON);
        cl_program program =
            kiln_program_create(own, KILN_PROGRAM_OPTIONS(.source = "#include \"real.h\"\n" SCALE,
                                                          KILN_DEFINES("BITS=(16 + 16)"),
                                                          .headers = &header, .header_count = 1));
        assert_scales_floats(own, program);
        assert_int_equal(kiln_program_describe(own, program)->outcome,
                         round ? KILN_HIT : KILN_MISS);
        assert_int_equal(probes, !round);
        kiln_program_save(own, program, "scale.program");
        kiln_cache_finish(own);
        assert_fine(own);
        kiln_close(own);
    }
    assert_scales_floats(k, kiln_program_file(k, "scale.program", NULL));
}

static cl_program compile(kiln *owner, const char *source, const char *options)
{
    return kiln_compile(owner, KILN_PROGRAM_OPTIONS(.source = source, .options = options));
}

static void each_linked_kernel_has_the_types_of_its_own_object(void **state)
{
    (void)state;
    static const char source[] =
        "#if BITS == 32\ntypedef float real;\n#else\ntypedef ulong real;\n#endif\n"
        "int one(void);\n"
        "real NAME(real a) { return a * one(); }\n"
        "kernel void KERNEL(real a, global real *y) { y[0] *= NAME(a); }\n";
    kiln *own = open_counting(KILN_CACHE_OFF);
    cl_program helper = compile(own, "int one(void) { return 1; }", NULL);
    cl_program plain[] = {helper, compile(own, "typedef float real;\n" SCALE, NULL)};
    assert_scales_floats(own, kiln_link(own, plain, 2, NULL));
    assert_int_equal(probes, 0);

    cl_program narrow[] = {helper, compile(own, source, "-DBITS=32 -DNAME=f -DKERNEL=scale")};
    assert_scales_floats(own, kiln_link(own, narrow, 2, NULL));
    cl_program both[] = {kiln_link_library(own, narrow, 2, NULL),
                         compile(own, source, "-DBITS=64 -DNAME=g -DKERNEL=wide")};
    cl_program program = kiln_link(own, both, 2, NULL);
    assert_int_equal(type_of(own, program, "wide", 0), KILN_ULONG);
    assert_int_equal(type_of(own, program, "wide", 1), KILN_ULONG);
    bool is_described =
        kiln_kernel_signature(own, kiln_kernel(own, program, "scale"))->parameters[0]->kind;
    if (is_described)
        assert_scales_floats(own, program);
    kiln_close(own);
    if (!is_described)
        skip_because("this driver drops the argument information of a library's kernels");
}

static void integers_are_converted_only_if_they_fit(void **state)
{
    (void)state;
    cl_kernel widen = kiln_kernel(
        k,
        kiln_program(k,
                     "typedef uint count;\n"
                     "kernel void widen(char a, count b, long c, ulong d, global long *out)\n"
                     "{ out[0] = a; out[1] = b; out[2] = c; out[3] = d; }",
                     NULL),
        "widen");
    cl_long out[4];
    cl_mem buffer = kiln_zeros(k, KILN_LONG, 4);
    kiln_range one = kiln_1d(1);
    kiln_run(k, widen, one, -128, 64, -1, 4000000000u, buffer);
    kiln_read(k, buffer, out, sizeof out);
    assert_memory_equal(out, ((cl_long[]){-128, 64, -1, 4000000000}), sizeof out);
    kiln_run(k, widen, one, 127u, 4294967295L, (cl_ulong)CL_LONG_MAX, 'a', buffer);
    kiln_read(k, buffer, out, sizeof out);
    assert_memory_equal(out, ((cl_long[]){127, 4294967295, CL_LONG_MAX, 'a'}), sizeof out);

    kiln_run(k, widen, one, 128, 0, 0, 0, buffer);
    assert_failed(k, CL_INVALID_ARG_VALUE, "is char, but int was passed, and 128 does not fit");
    kiln_run(k, widen, one, -129, 0, 0, 0, buffer);
    assert_failed(k, CL_INVALID_ARG_VALUE, "-129 does not fit");
    kiln_run(k, widen, one, 0, -1, 0, 0, buffer);
    assert_failed(k, CL_INVALID_ARG_VALUE, "is count (uint), but int was passed, and -1 does not");
    kiln_run(k, widen, one, 0, 1LL << 32, 0, 0, buffer);
    assert_failed(k, CL_INVALID_ARG_VALUE, "4294967296 does not fit");
    kiln_run(k, widen, one, 0, 0, (cl_ulong)1 << 63, 0, buffer);
    assert_failed(k, CL_INVALID_ARG_VALUE, "9223372036854775808 does not fit");
    kiln_run(k, widen, one, 0, 0, 0, (cl_char)-1, buffer);
    assert_failed(k, CL_INVALID_ARG_VALUE, "-1 does not fit");
    kiln_run(k, widen, one, 0, 64.0f, 0, 0, buffer);
    assert_failed(k, CL_INVALID_ARG_VALUE, "but float was passed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(text_and_compiler_agree_on_every_kind_of_type),
        KILN_TEST(misleading_text_is_left_to_the_compiler),
        KILN_TEST(hits_and_saved_programs_keep_their_types),
        KILN_TEST(each_linked_kernel_has_the_types_of_its_own_object),
        KILN_TEST(integers_are_converted_only_if_they_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
