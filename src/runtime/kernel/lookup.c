/* Finding a kernel by its program, or by the name of a registered source. */
#include "compile/loader.h"
#include "compile/query.h"
#include "runtime/kernel/kernel.h"
#include "runtime/program/order.h"

cl_kernel kiln_kernel(kiln *k, cl_program program, const char *name)
{
    if (state_check(k))
        return NULL;
    if (!program || !name) {
        state_fail(k, __func__, program ? CL_INVALID_VALUE : CL_INVALID_PROGRAM, "the %s is NULL",
                   program ? "kernel's name" : "program");
        return NULL;
    }
    cl_kernel kernel = kernel_recall(k, &(struct kernel_key){program, {name, "", ""}});
    if (kernel)
        return kernel;
    return kernel_create(k, __func__, program, live_find(&k->context->programs, program), name);
}

size_t kiln_kernels(kiln *k, cl_program program, cl_kernel *kernels, size_t capacity)
{
    size_t count = 0;
    if (state_check(k) ||
        state_check_call(
            k, __func__,
            clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL),
            "clGetProgramInfo") ||
        count == 0)
        return 0;
    struct buffer names = {0};
    state_check_call(k, __func__, query_kernel_names(&loader_dispatch, program, &names),
                     "clGetProgramInfo");
    char *rest = names.data;
    for (size_t i = 0; kernels && rest && i < capacity; i++)
        kernels[i] = kiln_kernel(k, program, strsep(&rest, ";"));
    buffer_free(&names);
    return kiln_status(k) ? 0 : count;
}

cl_int kiln_register(kiln *k, const char *program_name, const char *source)
{
    cl_int status = state_check(k);
    if (status)
        return status;
    struct error error = {0};
    if (!program_name || !source)
        error_set(&error, CL_INVALID_VALUE, "the %s is NULL", source ? "name" : "source");
    else
        context_register(k->context, program_name, source, &error);
    return state_report(k, __func__, &error);
}

static struct live_program *build_registered(kiln *k, const char *name, const char *options,
                                             struct error *error)
{
    const char *source = context_find_source(k->context, name);
    if (!source) {
        error_set(error, CL_INVALID_PROGRAM, "no source is registered as '%s'", name);
        return NULL;
    }
    struct program_result result = program_build(
        program_workshop(k),
        KILN_PROGRAM_OPTIONS(.source = source, .name = name, .options = options), error);
    buffer_free(&result.log);
    return result.live;
}

cl_kernel kiln_lookup(kiln *k, const char *program_name, const char *kernel_name,
                      const char *options)
{
    if (state_check(k))
        return NULL;
    if (!program_name || !kernel_name) {
        state_fail(k, __func__, CL_INVALID_VALUE, "a name is NULL");
        return NULL;
    }
    cl_kernel kernel = kernel_recall(
        k, &(struct kernel_key){NULL, {program_name, kernel_name, options ? options : ""}});
    if (kernel)
        return kernel;

    struct error error = {0};
    struct live_program *live = build_registered(k, program_name, options, &error);
    state_report(k, __func__, &error);
    return live ? kernel_create(k, __func__, live->built.program, live, kernel_name) : NULL;
}
