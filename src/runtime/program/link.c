/* Compiling and linking in separate steps. A link's key is made from its inputs' binaries, so it is
 * sound whatever they came from. */
#include "compile/native/parameter_types.h"
#include "driver/query.h"
#include "runtime/context.h"
#include "runtime/program/build_task.h"
#include "runtime/program/options.h"

static cl_program finish(kiln *k, const char *operation, struct build_task *task,
                         struct error *error)
{
    struct program_result result = build_task_run(task, error);
    build_task_free(task);
    return program_own(k, operation, result, error);
}

cl_program kiln_compile(kiln *k, const kiln_program_options *options)
{
    if (state_check(k))
        return NULL;
    struct error error = {0};
    struct build_task task = {0};
    build_task_prepare(&task, program_environment(k), options, STEP_COMPILE, &error);
    return finish(k, __func__, &task, &error);
}

static void add_inputs(struct build_task *task, const struct target *target, struct error *error)
{
    struct buffer binary = {0};
    for (size_t i = 0; i < task->given.input_count && !error->code; i++) {
        cl_program input = task->given.inputs[i];
        buffer_truncate(&binary, 0);
        if (!query_awaits_a_link(task->backend.cl, input, target->device))
            error_set(error, CL_INVALID_PROGRAM, "inputs[%zu] is no object or library for %s", i,
                      buffer_text(&target->name));
        else if (!program_export(task->context, input, target, &binary, error))
            request_add_input(&task->source.parts, &target->identity_digest, buffer_bytes(&binary));
    }
    buffer_free(&binary);
}

static void list_objects(const struct build_task *task, struct buffer *objects)
{
    struct live_cache *programs = &task->context->programs;
    struct bytes rest = buffer_bytes(&task->source.parts), binary;
    for (size_t i = 0; request_next_input(&rest, &task->targets[0]->identity_digest, &binary);
         i++) {
        struct live_program *live = live_find(programs, task->given.inputs[i]);
        parameter_types_add_input(objects, live ? buffer_bytes(&live->built.origin) : bytes_of(""),
                                  binary);
        if (live)
            live_leave(programs, live, LIVE_HANDED_OUT);
    }
}

/* `kind` is the options that say what is to be made. */
static cl_program link_as(kiln *k, const char *operation, const char *kind,
                          struct given_handles given, const char *options)
{
    if (state_check(k))
        return NULL;
    struct error error = {0};
    struct build_task task = {.given = given};
    struct source *source = &task.source;
    build_task_set_backend(&task, program_environment(k), &(kiln_program_options){0}, &error);
    if (!given.inputs || given.input_count == 0)
        error_set(&error, CL_INVALID_VALUE, "there is nothing to link");
    for (size_t i = 0; i < task.backend.target_count; i++)
        if (!backend_repeats_identity(&task.backend, i))
            add_inputs(&task, task.targets[i], &error);

    buffer_add_text(&source->options, kind);
    options_normalize(&source->options, options, &error);
    buffer_format(&source->name, "<%zu linked>", given.input_count);
    struct buffer objects = {0};
    if (!error.code)
        list_objects(&task, &objects);
    task.given.objects = buffer_bytes(&objects);
    if (source->options.failed || source->parts.failed || objects.failed)
        error_out_of_memory(&error);
    source->request = (struct request){.step = STEP_LINK,
                                       .name = buffer_bytes(&source->name),
                                       .source = bytes_of(""),
                                       .options = buffer_bytes(&source->options),
                                       .folders = bytes_of(""),
                                       .parts = buffer_bytes(&source->parts)};
    cl_program program = finish(k, operation, &task, &error);
    buffer_free(&objects);
    return program;
}

cl_program kiln_link(kiln *k, const cl_program *inputs, size_t count, const char *options)
{
    return link_as(k, __func__, "", (struct given_handles){.inputs = inputs, .input_count = count},
                   options);
}

cl_program kiln_link_library(kiln *k, const cl_program *inputs, size_t count, const char *options)
{
    return link_as(k, __func__, "-create-library",
                   (struct given_handles){.inputs = inputs, .input_count = count}, options);
}
