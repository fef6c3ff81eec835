/* Runs one of the application's builds through the cache, and keeps the result. */
#include "layer/cached_build.h"

#include "base/clock.h"
#include "cache/format/fields.h"
#include "cache/format/record.h"
#include "compile/native/guarded.h"
#include "layer/layer.h"
#include "layer/report.h"

#include <stdlib.h>

static bool describe_backend(struct cached_build *cached, cl_context context,
                             const device_ids *devices)
{
    size_t count = devices->count;
    if (count == 0 || count > MOST_TARGETS)
        return false;
    const struct target **targets = calloc(count, sizeof(struct target *));
    cached->targets = calloc(count, sizeof *cached->targets);
    cached->backend = (struct backend){&next, context, targets, 0, &layer_settings};
    struct error error = {0};
    for (size_t i = 0; targets && cached->targets && i < count && !error.code; i++) {
        targets[cached->backend.target_count++] = &cached->targets[i];
        target_describe(&cached->targets[i], &next, devices->items[i], &error);
    }
    bool described = cached->backend.target_count == count && !error.code;
    error_clear(&error);
    return described;
}

struct cached_build *cached_build_prepare(cl_context context, const device_ids *devices,
                                          enum request_step step, const char *options)
{
    struct cached_build *cached = calloc(1, sizeof *cached);
    if (!cached)
        return NULL;
    atomic_init(&cached->users, 1);
    pthread_mutex_init(&cached->exporting, NULL);
    cached->built.keeps_binary_frames = true;
    /* A request cannot tell "" from NULL, but PoCL does: only NULL gives argument information. */
    cached->has_empty_options = options && !*options;
    buffer_add_text(&cached->options, cached->has_empty_options ? " " : options);
    report_name(&cached->name);
    cached->request = (struct request){.step = step,
                                       .name = buffer_bytes(&cached->name),
                                       .source = bytes_of(""),
                                       .options = buffer_bytes(&cached->options),
                                       .folders = bytes_of("")};
    if (describe_backend(cached, context, devices))
        return cached;
    cached_build_release(cached);
    return NULL;
}

void cached_build_run(struct cached_build *cached, const struct given_handles *given)
{
    if (cached->options.failed || cached->parts.failed)
        return;
    double start = clock_now();
    struct plan plan;
    struct error error = {0};
    cached->request.parts = buffer_bytes(&cached->parts);
    if (!plan_make(&plan, &cached->backend, &cached->request, &error)) {
        cached->key = plan.items[0].key;
        build_run(&plan, given, &cached->built, &error);
        report_build(&plan, &cached->built, start);
    }
    plan_free(&plan);
    error_clear(&error);
}

void cached_build_compile(const struct cached_build *cached, const struct given_handles *given)
{
    struct plan plan;
    struct error ignored = {0};
    struct buffer logs = {0};
    cl_program program = NULL;
    if (!plan_make(&plan, &cached->backend, &cached->request, &ignored))
        guarded_compile(&plan, given, &program, &logs, &ignored);
    if (program)
        next.clReleaseProgram(program);
    plan_free(&plan);
    buffer_free(&logs);
    error_clear(&ignored);
}

bool cached_build_is_current(const struct cached_build *cached)
{
    struct plan plan;
    struct error error = {0};
    bool is_current = !plan_make(&plan, &cached->backend, &cached->request, &error) &&
                      digest_equal(&plan.items[0].key, &cached->key);
    plan_free(&plan);
    error_clear(&error);
    return is_current;
}

void cached_build_forget_program(struct cached_build *cached)
{
    if (cached->built.program)
        next.clReleaseProgram(cached->built.program);
    cached->built.program = NULL;
}

struct cached_build *cached_build_retain(struct cached_build *cached)
{
    if (cached)
        atomic_fetch_add(&cached->users, 1);
    return cached;
}

void cached_build_release(struct cached_build *cached)
{
    if (!cached || atomic_fetch_sub(&cached->users, 1) > 1)
        return;
    build_free(&next, &cached->built);
    build_free(&next, &cached->reload);
    for (size_t i = 0; i < cached->backend.target_count; i++)
        target_free(&cached->targets[i]);
    free(cached->targets);
    free((void *)cached->backend.targets);
    buffer_free(&cached->name);
    buffer_free(&cached->options);
    buffer_free(&cached->parts);
    buffer_free(&cached->exports);
    pthread_mutex_destroy(&cached->exporting);
    free(cached);
}

size_t cached_build_device_index(const struct cached_build *cached, cl_device_id device)
{
    size_t index = 0;
    while (index < cached->backend.target_count && cached->targets[index].device != device)
        index++;
    return index;
}

size_t cached_build_nearest_index(const struct cached_build *cached, cl_device_id device)
{
    while (device && cached_build_device_index(cached, device) == cached->backend.target_count) {
        cl_device_id parent = NULL;
        next.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL);
        device = parent;
    }
    return device ? cached_build_device_index(cached, device) : 0;
}

/* The result is kept, because the application asks for the size and the bytes in two calls, and a
 * launch in between would add code. */
static cl_int export_once(struct cached_build *cached, size_t index, struct buffer *binary)
{
    struct error error = {0};
    pthread_mutex_lock(&cached->exporting);
    buffer_add(binary, fields_find(buffer_bytes(&cached->exports), (uint32_t)index));
    if (!binary->size && !cached->exports.failed &&
        !compiler_export(&cached->backend, cached->built.program, cached->targets[index].device,
                         binary, &error))
        fields_add(&cached->exports, (uint32_t)index, buffer_bytes(binary));
    cl_int status = cached->exports.failed || binary->failed ? CL_OUT_OF_HOST_MEMORY : error.code;
    pthread_mutex_unlock(&cached->exporting);
    error_clear(&error);
    return status;
}

/* With launch code, an entry has only the code that was launched, and not that for any shape, which
 * an application's binary has. Such a driver gives back a binary that it was given as it is. */
cl_int cached_build_binary(struct cached_build *cached, size_t index, struct buffer *binary)
{
    const struct request *request = &cached->request;
    if (!backend_driver(&cached->backend)->launch_code || !request_is_executable(request)) {
        struct bytes frame =
            fields_find(buffer_bytes(&cached->built.binary_frames), (uint32_t)index);
        return record_expand(binary, frame) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    }
    if (!request->is_binary)
        return export_once(cached, index, binary);
    buffer_add(binary, request->source);
    return binary->failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

/* A link is left out, because NVIDIA's driver compiles its binary anew. */
static bool may_be_reloaded(const struct cached_build *cached)
{
    const struct driver *driver = backend_driver(&cached->backend);
    bool may_be = cached->built.outcome == KILN_MISS && cached->built.matches_plan &&
                  cached->request.step == STEP_BUILD && !cached->request.is_binary &&
                  settings_allow_writing(&layer_settings) &&
                  (driver->launch_code || driver->lacks_machine_code);
    for (size_t i = 1; i < cached->backend.target_count; i++)
        may_be &=
            digest_equal(&cached->targets[i].identity_digest, &cached->targets[0].identity_digest);
    return may_be;
}

void cached_build_expect_reload(struct cached_build *cached, cl_program program)
{
    const struct backend *backend = &cached->backend;
    struct buffer binary = {0};
    struct plan plan = {0};
    struct error ignored = {0};
    struct request request = {.is_binary = true,
                              .name = cached->request.name,
                              .options = cached->request.options,
                              .folders = bytes_of(""),
                              .parts = bytes_of("")};
    pthread_mutex_lock(&cached->exporting);
    if (!cached->reload.matches_plan && may_be_reloaded(cached) &&
        !compiler_export(backend, program, cached->targets[0].device, &binary, &ignored) &&
        plan_takes_binary(backend_driver(backend), &layer_settings, buffer_bytes(&binary))) {
        request.source = buffer_bytes(&binary);
        build_free(&next, &cached->reload);
        if (!plan_make(&plan, backend, &request, &ignored))
            build_run(&plan,
                      &(struct given_handles){.has_empty_options = cached->has_empty_options},
                      &cached->reload, &ignored);
        if (cached->reload.program)
            next.clReleaseProgram(cached->reload.program);
        cached->reload.program = NULL;
    }
    pthread_mutex_unlock(&cached->exporting);
    plan_free(&plan);
    error_clear(&ignored);
    buffer_free(&binary);
}
