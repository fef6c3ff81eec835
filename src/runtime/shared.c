/* kiln_build() and kiln_open_shared(): caching for code that is given only a cl_context. */
#include "runtime/open.h"
#include "runtime/program/build_task.h"

static cl_program build_on(struct context *context, const char *source, const char *options,
                           struct error *error)
{
    struct settings settings;
    if (settings_resolve(&settings, NULL, error))
        return NULL;
    context_keep(context);
    struct program_result result =
        program_build((struct build_environment){context, &settings, context->devices},
                      KILN_PROGRAM_OPTIONS(.source = source, .options = options), error);
    program_result_free(&result);
    if (!result.live)
        return NULL;
    cl_program program = result.live->built.program;
    clRetainProgram(program);
    live_leave(&context->programs, result.live, LIVE_HANDED_OUT);
    return program;
}

cl_program kiln_build(cl_context context, const char *source, const char *options, cl_int *status)
{
    struct error error = {0};
    cl_program program = NULL;
    struct context *shared = context ? context_use(context, NULL, &error) : NULL;
    if (shared) {
        program = build_on(shared, source, options, &error);
        context_leave(shared);
    } else {
        error_set(&error, CL_INVALID_CONTEXT, "the context is NULL");
    }
    cl_int code = state_report(NULL, __func__, &error);
    if (status)
        *status = code;
    return program;
}

kiln *kiln_open_shared(cl_context context, cl_command_queue queue)
{
    struct error error = {0};
    kiln *k = NULL;
    if (!context && !queue)
        error_set(&error, CL_INVALID_CONTEXT, "the context and the queue are both NULL");
    else if ((k = open_kiln(KILN_OPTIONS(.context = context, .queue = queue), &error)))
        context_keep(k->context);
    state_report(NULL, __func__, &error);
    return k;
}

void kiln_shared_purge(cl_context context)
{
    context_purge(context);
}

void kiln_shared_limit(size_t contexts)
{
    context_set_keep_limit(contexts);
}
