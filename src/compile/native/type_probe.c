/* Asking the compiler what a program's type names stand for.
 *
 * A required work-group size is the one number of a kernel that can be read without running it, so
 * each answer is one. Its numbers are small, since a driver may refuse a group that it cannot run.
 * The questions use Clang's built-in functions: every OpenCL compiler is made from Clang. */
#include "compile/native/type_probe.h"

#include "base/type.h"
#include "compile/native/guarded.h"

#include <stdio.h>

static const unsigned widths[] = {0, 2, 3, 4, 8, 16};

/* No code is made for such an inline function if nothing calls it, which saves most of the compile.
 * The attribute makes that so under both C99's rules, which PoCL has, and GNU C's, which others do.
 */
static const char omit_kernels[] =
    "#undef kernel\n#undef __kernel\n"
    "#if __OPENCL_C_VERSION__ >= 120 || defined __cplusplus\n"
    "#define KILN_OMITTED extern __inline__ __attribute__((__gnu_inline__))\n"
    "#else\n" /* which has no extern */
    "#define KILN_OMITTED __inline__\n"
    "#endif\n"
    "#define kernel KILN_OMITTED kernel\n"
    "#define __kernel KILN_OMITTED __kernel\n"
    "#line 1\n";

/* In C an enum is compatible with int or uint, but with no other enum. So comparing with an enum
 * finds int and uint themselves, and leaves a program's enums to take either. */
static const char comparison[] =
    "\n\n#undef kernel\n#undef __kernel\n"
    "#ifdef __cplusplus\n"
    "#define KILN_IS(A, B) __is_same(const volatile A, const volatile B)\n"
    "typedef int kiln_int;\ntypedef unsigned kiln_uint;\n"
    "#else\n"
    "#define KILN_IS(A, B) __builtin_types_compatible_p(A, B)\n"
    "typedef enum { KILN_NEGATIVE = -1 } kiln_int;\ntypedef enum { KILN_ZERO } kiln_uint;\n"
    "#endif\n";

/* Defines KILN_CODE_n(T) for the scalar n. It is 8 * n plus the index in `widths` if T is that
 * scalar or a vector of it, and else zero. */
static void add_code_macro(struct buffer *text, kiln_type scalar)
{
    const char *extension = scalar == KILN_DOUBLE ? "cl_khr_fp64" : "cl_khr_fp16";
    bool is_optional = scalar == KILN_DOUBLE || scalar == KILN_HALF;
    if (is_optional) /* half exists without its extension, to be pointed to */
        buffer_format(text,
                      "#ifndef %s\n#define KILN_CODE_%u(T) %s * %u\n#else\n"
                      "#pragma OPENCL EXTENSION %s : enable\n",
                      extension, scalar, scalar == KILN_HALF ? "KILN_IS(T, half)" : "0", 8 * scalar,
                      extension);
    buffer_format(text, "#define KILN_CODE_%u(T) 0", scalar);
    for (unsigned i = 0; i < COUNT_OF(widths); i++) {
        kiln_type type = KILN_VECTOR(scalar, widths[i]);
        buffer_format(text, " + KILN_IS(T, %s%s) * %u",
                      type == KILN_INT || type == KILN_UINT ? "kiln_" : "", type_name(type),
                      8 * scalar + i);
    }
    if (scalar == KILN_CHAR)
        buffer_format(text, " + KILN_IS(T, signed char) * %u", 8 * scalar);
    buffer_add_text(text, is_optional ? "\n#endif\n" : "\n");
}

static void add_question(struct buffer *text, const struct type_question *question, size_t number)
{
    struct bytes rest = question->name;
    for (struct bytes word; bytes_split(&rest, ' ', &word);)
        buffer_format(text, "#undef %.*s\n", BYTES_FORMAT(word));
    buffer_format(text, "typedef %.*s kiln_type_%zu;\nenum { kiln_code_%zu = 0",
                  BYTES_FORMAT(question->name), number, number);
    for (kiln_type scalar = KILN_CHAR; scalar <= KILN_DOUBLE; scalar++)
        buffer_format(text, " + KILN_CODE_%u(kiln_type_%zu)", scalar, number);
    buffer_add_text(text, " };\n__kernel __attribute__((reqd_work_group_size(");
    if (question->wants_size)
        buffer_format(text, "sizeof(kiln_type_%zu) + ", number);
    /* NVIDIA 580 cannot build a kernel without parameters. */
    buffer_format(text,
                  "1, kiln_code_%zu / 8 + 1, kiln_code_%zu %% 8 + 1)))\n"
                  "void kiln_probe_%zu(int kiln_unused) {}\n",
                  number, number, number);
}

static void write_source(struct buffer *text, const struct request *request, bool omits_kernels,
                         const struct type_question *questions, size_t count)
{
    buffer_add_text(text, omits_kernels ? omit_kernels : "");
    request_write_source(request, text);
    buffer_add_text(text, "\n\n");
    /* Programs do have such lines as "#define float double". */
    for (kiln_type scalar = KILN_CHAR; scalar <= KILN_DOUBLE; scalar++)
        for (size_t i = 0; i < COUNT_OF(widths); i++)
            buffer_format(text, "#undef %s\n", type_name(KILN_VECTOR(scalar, widths[i])));
    buffer_add_text(text, comparison);
    for (kiln_type scalar = KILN_CHAR; scalar <= KILN_DOUBLE; scalar++)
        add_code_macro(text, scalar);
    for (size_t i = 0; i < count; i++)
        add_question(text, &questions[i], i);
}

/* Takes over `object`. */
static cl_program link_with_others(const struct backend *backend, const struct request *others,
                                   cl_program object, struct error *error)
{
    struct buffer parts = {0}, binary = {0}, logs = {0};
    cl_program program = NULL;
    if (!compiler_export(backend, object, backend->targets[0]->device, &binary, error)) {
        request_add_input(&parts, &backend->targets[0]->identity_digest, buffer_bytes(&binary));
        buffer_add(&parts, others->parts);
        struct request link = *others;
        link.parts = buffer_bytes(&parts);
        compiler_run(backend, &link, NULL, &program, &logs, error);
    }
    backend->cl->clReleaseProgram(object);
    buffer_free(&parts);
    buffer_free(&binary);
    buffer_free(&logs);
    return program;
}

static cl_program build(struct type_probe *probe, bool omits_kernels,
                        const struct type_question *questions, size_t count)
{
    struct backend backend = *probe->plan->backend;
    backend.target_count = 1;
    struct request request = *probe->plan->request;
    struct buffer source = {0}, options = {0}, logs = {0};
    write_source(&source, &request, omits_kernels, questions, count);
    /* The program's warnings have been given once already, and -Werror must not stop a probe. */
    buffer_format(&options, "%.*s -w", BYTES_FORMAT(request.options));
    request.source = buffer_bytes(&source);
    request.options = bytes_after(buffer_bytes(&options), request.options.size == 0);
    request.definitions_size = 0;
    struct plan plan = *probe->plan;
    plan.backend = &backend;
    plan.request = &request;

    cl_program program = NULL;
    struct error error = {0};
    if (source.failed || options.failed || guarded_compile(&plan, NULL, &program, &logs, &error))
        probe->has_seen_a_change = true;
    if (program && !error.code && probe->link)
        program = link_with_others(&backend, probe->link, program, &error);
    if (program && error.code) {
        backend.cl->clReleaseProgram(program);
        program = NULL;
    }
    if (error.code)
        log_info(&backend.settings->log, "%.*s: the compiler did not answer about its typedefs",
                 BYTES_FORMAT(request.name));
    error_clear(&error);
    buffer_free(&source);
    buffer_free(&options);
    buffer_free(&logs);
    return program;
}

static void read_answer(const struct backend *backend, cl_program program, size_t number,
                        struct type_question *question)
{
    char name[64];
    snprintf(name, sizeof name, "kiln_probe_%zu", number);
    size_t group[3] = {0};
    cl_kernel kernel = backend->cl->clCreateKernel(program, name, NULL);
    if (!kernel)
        return;
    backend->cl->clGetKernelWorkGroupInfo(kernel, backend->targets[0]->device,
                                          CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group,
                                          NULL);
    backend->cl->clReleaseKernel(kernel);
    if (group[0] && group[1] - 1 <= KILN_DOUBLE && group[2] - 1 < COUNT_OF(widths)) {
        question->size = group[0] - 1;
        question->type = KILN_VECTOR(group[1] - 1, widths[group[2] - 1]);
    }
}

void type_probe_ask(struct type_probe *probe, struct type_question *questions, size_t count)
{
    const struct backend *backend = probe->plan->backend;
    log_info(&backend->settings->log, "%.*s: asking the compiler about its typedefs",
             BYTES_FORMAT(probe->plan->request->name));
    cl_program program = build(probe, true, questions, count);
    if (!program) /* as when a function calls one of the kernels */
        program = build(probe, false, questions, count);
    if (!program)
        return;
    for (size_t i = 0; i < count; i++)
        read_answer(backend, program, i, &questions[i]);
    backend->cl->clReleaseProgram(program);
}

cl_program type_probe_without_kernels(struct type_probe *probe)
{
    /* One question, since not every driver copes with a program that has no kernel at all. */
    return build(probe, true, &(struct type_question){.name = bytes_of("int")}, 1);
}
