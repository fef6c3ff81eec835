/* Finding a kernel by its program, or by the name of a registered source. */
#include "compile/native/loader.h"
#include "driver/query.h"
#include "runtime/kernel/kernel.h"
#include "runtime/program/build_task.h"

cl_kernel kiln_kernel(kiln *k, cl_program program, const char *name)
{
    if (state_check(k))
        return NULL;
    if (!program || !name) {
        state_fail(k, __func__, program ? CL_INVALID_VALUE : CL_INVALID_PROGRAM, "the %s is NULL",
                   program ? "kernel's name" : "program");
        return NULL;
    }
    cl_kernel kernel = kernel_cache_find(k, &(struct kernel_key){program, {name, "", ""}});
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
        context_register(k->context, program_name, source, REGISTER_NEW, &error);
    return state_report(k, __func__, &error);
}

static cl_int copy_registered(kiln *k, const char *name, struct buffer *source, struct error *error)
{
    if (!context_copy_source(k->context, name, source))
        error_set(error, CL_INVALID_PROGRAM, "no source is registered as '%s'", name);
    return source->failed ? error_out_of_memory(error) : error->code;
}

cl_int kiln_reload(kiln *k, const char *program_name, const char *source)
{
    if (state_check(k))
        return kiln_status(k);
    struct error error = {0};
    struct buffer old = {0};
    if (!program_name)
        error_set(&error, CL_INVALID_VALUE, "the name is NULL");
    else if (!copy_registered(k, program_name, &old, &error) &&
             !(source &&
               context_register(k->context, program_name, source, REGISTER_REPLACEMENT, &error)))
        kernel_forget_registered(k, program_name);
    buffer_free(&old);
    return state_report(k, __func__, &error);
}

static struct live_program *build_registered(kiln *k, const char *name, const char *options,
                                             struct error *error)
{
    struct buffer source = {0};
    struct program_result result = {0};
    if (!copy_registered(k, name, &source, error))
        result = program_build(
            program_environment(k),
            KILN_PROGRAM_OPTIONS(.source = buffer_text(&source), .name = name, .options = options),
            error);
    program_result_free(&result);
    buffer_free(&source);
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
    cl_kernel kernel = kernel_cache_find(
        k, &(struct kernel_key){NULL, {program_name, kernel_name, options ? options : ""}});
    if (kernel)
        return kernel;

    struct error error = {0};
    struct live_program *live = build_registered(k, program_name, options, &error);
    state_report(k, __func__, &error);
    return live ? kernel_create(k, __func__, live->built.program, live, kernel_name) : NULL;
}
