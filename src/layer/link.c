/* The layer's clLinkProgram. A link's key is made from its inputs' binaries. The application has no
 * program handle yet, so after a hit it is given the loaded program itself. */
#include "base/clock.h"
#include "driver/query.h"
#include "layer/call.h"
#include "layer/layer.h"
#include "layer/parts.h"
#include "layer/program.h"
#include "layer/report.h"

#include <stdlib.h>

struct inputs {
    struct build_call *call;
    size_t count;
    const cl_program *given;          /* the application's */
    cl_program *handles;              /* as the driver must see them */
    struct cached_build **cache_hits; /* NULL for those that the driver has built itself */
};

static bool inputs_open(struct inputs *inputs, struct build_call *call)
{
    inputs->call = call;
    inputs->given = call->inputs;
    inputs->handles = calloc(call->input_count, sizeof *inputs->handles);
    inputs->cache_hits = calloc(call->input_count, sizeof(struct cached_build *));
    if (!inputs->handles || !inputs->cache_hits)
        return false;
    inputs->count = call->input_count;
    for (size_t i = 0; i < inputs->count; i++) {
        struct tracked_program *program = program_use(call->inputs[i]);
        inputs->cache_hits[i] = program_cache_hit(program);
        inputs->handles[i] =
            inputs->cache_hits[i] ? inputs->cache_hits[i]->built.program : call->inputs[i];
        program_leave(program);
    }
    return true;
}

static void inputs_close(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        cached_build_release(inputs->cache_hits[i]);
    free(inputs->cache_hits);
    free(inputs->handles);
}

/* Some drivers lose argument information when they link an object that was loaded from a binary.
 * Before such a driver links, each cached input is compiled after all, unless its headers have
 * changed and it would no longer match the key. */
static void inputs_run_skipped_builds(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct cached_build *cached = inputs->cache_hits[i];
        if (!cached || cached->request.step != STEP_COMPILE || cached->request.is_il ||
            !backend_driver(&cached->backend)->objects_lose_argument_info ||
            !cached_build_is_current(cached))
            continue;
        struct tracked_program *program = program_use(inputs->given[i]);
        program_lock_and_run_skipped_build(program);
        program_leave(program);
        if (cached_build_is_current(cached))
            inputs->handles[i] = inputs->given[i];
    }
}

static cl_int link_for_cache(void *data, const struct backend *backend, const char *options,
                             cl_program *program)
{
    const struct inputs *inputs = data;
    inputs_run_skipped_builds(inputs);
    return call_as_given(inputs->call).call(inputs->call, backend, options, program);
}

static bool add_input(struct cached_build *link, size_t index, cl_program handle,
                      struct cached_build *cached)
{
    const struct target *target = &link->targets[index];
    struct buffer binary = {0};
    struct error ignored = {0};
    cl_context context = NULL;
    next.clGetProgramInfo(handle, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
    bool added =
        context == link->backend.context && query_awaits_a_link(&next, handle, target->device) &&
        (cached ? !cached_build_binary(cached, cached_build_device_index(cached, target->device),
                                       &binary)
                : !compiler_export(&link->backend, handle, target->device, &binary, &ignored));
    if (added && !backend_repeats_identity(&link->backend, index))
        request_add_input(&link->parts, &target->identity_digest, buffer_bytes(&binary));
    error_clear(&ignored);
    buffer_free(&binary);
    return added;
}

/* Runs the link through the cache, and takes over `cached`. Returns whether the call is done. */
static bool run(struct build_call *call, struct inputs *inputs, struct cached_build *cached)
{
    struct given_handles given = {.call = link_for_cache, .call_data = inputs};
    cached_build_run(cached, &given);
    bool is_hit = cached_build_is_hit(cached);
    if (is_hit)
        next.clRetainProgram(call->program = cached->built.program);
    else
        cached_build_forget_program(cached);
    bool is_tracked = call->program && program_track_link(call->program, cached);
    if (!is_tracked)
        cached_build_release(cached);
    if (is_hit)
        call_skip(call);
    return is_hit || call->is_made;
}

/* Returns NULL if the call is done, and otherwise why the cache was bypassed. */
static const char *try_cache(struct build_call *call, struct inputs *inputs)
{
    device_ids devices = {0};
    query_context_devices(&next, call->context, &devices);
    struct cached_build *cached =
        call_scope(call, &devices) == CALL_ALL_DEVICES
            ? cached_build_prepare(call->context, &devices, STEP_LINK, call->options)
            : NULL;
    ARRAY_FREE(&devices);
    if (!cached)
        return "it is not for just the context's devices";
    bool known = true;
    for (size_t index = 0; index < cached->backend.target_count; index++)
        for (size_t i = 0; i < inputs->count && known; i++)
            known = add_input(cached, index, inputs->handles[i], inputs->cache_hits[i]);
    if (known)
        return run(call, inputs, cached) ? NULL : "out of memory";
    cached_build_release(cached);
    return "the driver gives no object for one of its inputs";
}

static void handle_call(struct build_call *call)
{
    double start = clock_now();
    struct inputs inputs = {0};
    if (inputs_open(&inputs, call)) {
        call->inputs = inputs.handles;
        /* libkiln caches its own links, but their inputs may be the application's. */
        const char *reason = layer_stands_aside() ? NULL : try_cache(call, &inputs);
        if (reason || layer_stands_aside()) {
            inputs_run_skipped_builds(&inputs);
            call_make(call);
        }
        if (reason)
            report_bypass(reason, start);
    } else {
        call->status = CL_OUT_OF_HOST_MEMORY;
    }
    inputs_close(&inputs);
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint device_count,
                                           const cl_device_id *devices, const char *options,
                                           cl_uint input_count, const cl_program *inputs,
                                           call_notify *notify, void *user_data, cl_int *status)
{
    struct build_call call = {.step = STEP_LINK,
                              .context = context,
                              .device_count = device_count,
                              .devices = devices,
                              .options = options,
                              .input_count = input_count,
                              .inputs = inputs,
                              .notify = notify,
                              .user_data = user_data};
    if (!inputs || input_count == 0)
        call_forward(&call);
    else
        handle_call(&call);
    call_finish(&call);
    if (status)
        *status = call.status;
    return call.program;
}

void link_install(cl_icd_dispatch *table)
{
    table->clLinkProgram = link_program;
}
