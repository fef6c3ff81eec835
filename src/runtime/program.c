/* Programs from source. */
#include "runtime/program.h"

#include "base/clock.h"
#include "base/sized.h"
#include "cache/fields.h"
#include "compile/loader.h"
#include "compile/signature.h"
#include "runtime/build_log.h"
#include "runtime/device.h"
#include "runtime/kernel.h"

#include <stdlib.h>

struct program {
    struct owned owned;
    kiln_program_info info;
    struct buffer log;
    struct buffer kernel_names; /* pointers into the live program's signatures */
};

struct workshop program_workshop(const kiln *k)
{
    return (struct workshop){k->context, &k->settings, k->devices};
}

/* Returns their count. They come in the context's order, whatever the caller's. */
static size_t choose_targets(struct workshop workshop, const kiln_program_options *options,
                             const struct target *targets[MOST_TARGETS], struct error *error)
{
    const struct context *context = workshop.context;
    bool chosen[MOST_TARGETS] = {false};
    for (size_t i = 0; i < options->device_count; i++) {
        const kiln_device_info *device =
            options->devices ? device_find(context->devices, options->devices[i]) : NULL;
        if (device)
            chosen[device->index] = true;
        else
            error_set(error, CL_INVALID_DEVICE, "devices[%zu] is not one of the context's", i);
    }
    for (size_t i = 0; !options->device_count && workshop.devices[i]; i++)
        chosen[workshop.devices[i]->index] = true;
    size_t count = 0;
    for (size_t i = 0; context->devices[i]; i++)
        if (chosen[i])
            targets[count++] = &context->targets[i];
    return count;
}

struct program_result program_build(struct workshop workshop, const kiln_program_options *options,
                                    struct error *error)
{
    const struct target *targets[MOST_TARGETS];
    struct site site = {&loader_dispatch, workshop.context->handle, targets,
                        choose_targets(workshop, options, targets, error), workshop.settings};
    struct source source = {0};
    struct plan plan = {0};
    struct live_answer answer = {0};
    if (!error->code && !source_assemble(&source, options, error) &&
        !plan_make(&plan, &site, &source.request, error))
        answer = live_get(&workshop.context->programs,
                          &(struct live_request){&plan, NULL, options->private_program}, error);

    struct program_result result = {.live = answer.program, .was_live = answer.was_live};
    if (result.live)
        build_log_present(&site, &source, buffer_bytes(&result.live->built.logs),
                          HEADINGS_IF_SEVERAL, &result.log);
    else
        build_log_present(&site, &source, buffer_bytes(&answer.failed_logs), HEADINGS_ALWAYS,
                          &error->message);
    if (result.was_live)
        log_info(&site.settings->log, "hit: %s: live in this process", buffer_text(&source.name));
    buffer_free(&answer.failed_logs);
    plan_free(&plan);
    source_free(&source);
    return result;
}

static void destroy_program(kiln *k, struct owned *owned)
{
    struct program *program = (struct program *)owned;
    kernel_drop_idle(k, owned->handle);
    buffer_free(&program->log);
    buffer_free(&program->kernel_names);
    free(program);
}

static const struct owned_kind program_kind = {.destroy = destroy_program};

static void describe(struct program *program, const struct built *built)
{
    struct bytes rest = buffer_bytes(&built->signatures);
    for (struct bytes kernel; fields_next_tagged(&rest, SIGNATURE_KERNEL, &kernel);) {
        const char *name = signature_text(kernel, CL_KERNEL_FUNCTION_NAME);
        buffer_append(&program->kernel_names, &name, sizeof name);
    }
    program->info.log = buffer_text(&program->log);
    program->info.kernel_names = BUFFER_ITEMS(&program->kernel_names, const char *);
    program->info.kernel_count = BUFFER_COUNT(&program->kernel_names, const char *);
}

/* Takes over the result. */
static struct program *own(kiln *k, const char *operation, struct program_result result)
{
    const struct built *built = &result.live->built;
    struct program *program = (struct program *)owned_find(k, built->program, &program_kind);
    if (program) {
        program->owned.holds++;
    } else if ((program = calloc(1, sizeof *program))) {
        program->owned =
            (struct owned){.handle = built->program, .kind = &program_kind, .live = result.live};
        program->log = result.log;
        describe(program, built);
        return owned_add(k, operation, &program->owned) ? NULL : program;
    } else {
        state_out_of_memory(k, operation);
    }
    live_leave(&k->context->programs, result.live, LIVE_DONE);
    buffer_free(&result.log);
    return program;
}

static cl_program create(kiln *k, const char *operation, const kiln_program_options *given)
{
    if (state_check(k))
        return NULL;
    double start = clock_now();
    struct error error = {0};
    kiln_program_options options;
    struct program_result result = {0};
    if (!sized_read(&options, sizeof options, given,
                    SIZE_THROUGH(kiln_program_options, private_program), &error))
        result = program_build(program_workshop(k), &options, &error);
    state_report(k, operation, &error);
    struct program *program = result.live ? own(k, operation, result) : NULL;
    if (!program)
        return NULL;
    const struct built *built = &program->owned.live->built;
    program->info.outcome = result.was_live ? KILN_LIVE_HIT : built->outcome;
    program->info.reason = result.was_live ? "" : buffer_text(&built->reason);
    program->info.seconds = clock_now() - start;
    return built->program;
}

cl_program kiln_program_create(kiln *k, const kiln_program_options *options)
{
    return create(k, __func__, options);
}

cl_program kiln_program(kiln *k, const char *source, const char *options)
{
    return create(k, __func__, KILN_PROGRAM_OPTIONS(.source = source, .options = options));
}

cl_program kiln_program_file(kiln *k, const char *path, const char *options)
{
    return create(k, __func__,
                  KILN_PROGRAM_OPTIONS(.files = &path, .file_count = 1, .options = options));
}

const kiln_program_info *kiln_program_describe(kiln *k, cl_program program)
{
    if (state_check(k))
        return NULL;
    const struct program *found = (const struct program *)owned_find(k, program, &program_kind);
    if (!found)
        state_fail(k, __func__, CL_INVALID_PROGRAM, "this kiln does not own that program");
    return found ? &found->info : NULL;
}
