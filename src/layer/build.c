/* The layer's clBuildProgram and clCompileProgram, which decide whether the cache or the driver
 * does the build. That cannot be decided earlier, since the key needs the options. */
#include "base/clock.h"
#include "driver/query.h"
#include "layer/call.h"
#include "layer/layer.h"
#include "layer/parts.h"
#include "layer/program.h"
#include "layer/report.h"

static bool add_headers(const struct build_call *call, struct buffer *parts)
{
    bool known = !call->input_count == !call->inputs && !call->inputs == !call->header_names;
    for (size_t i = 0; known && i < call->input_count; i++) {
        struct tracked_program *header = program_use(call->inputs[i]);
        known = header && header->source.size && !header->is_il && !header->is_binary &&
                call->header_names[i];
        if (known)
            request_add_header(parts, bytes_of(call->header_names[i]),
                               buffer_bytes(&header->source));
        program_leave(header);
    }
    return known;
}

/* Makes the cache request for a call. Returns NULL if the driver does not describe the devices. */
static struct cached_build *describe_call(const struct tracked_program *program,
                                          const struct build_call *call, const device_ids *devices,
                                          bool *knows_headers)
{
    struct cached_build *cached =
        cached_build_prepare(program->context, devices, call->step, call->options);
    if (!cached)
        return NULL;
    cached->request.is_il = program->is_il;
    cached->request.is_binary = program->is_binary;
    cached->request.source = buffer_bytes(&program->source);
    cached->parts.failed = program->constants.failed;
    buffer_add(&cached->parts, buffer_bytes(&program->constants));
    *knows_headers = add_headers(call, &cached->parts);
    cached->request.parts = buffer_bytes(&cached->parts);
    return cached;
}

/* Runs the call through the cache, and takes over `cached`. Returns NULL if the call is done, and
 * otherwise why the cache was bypassed. */
static const char *try_cache(struct tracked_program *program, struct build_call *call,
                             struct cached_build *cached)
{
    struct given_handles given = call_as_given(call);
    cached_build_run(cached, &given);
    if (cached_build_is_hit(cached)) {
        call_skip(call);
    } else if (call->is_made) {
        cached_build_forget_program(cached);
    } else {
        cached_build_release(cached);
        return "out of memory";
    }
    program_set_cached_build(program, cached);
    program->was_built = true;
    return NULL;
}

/* Has the driver do the build, bypassing Kiln's cache. If the request is `described`, its options
 * are marked so that the driver's own cache cannot give stale code. If the driver rejects the call
 * outright, the program keeps the result of its earlier build. */
static void leave_to_driver(struct tracked_program *program, struct build_call *call,
                            const struct cached_build *described, const char *reason)
{
    double start = clock_now();
    struct given_handles given = call_as_given(call);
    if (described)
        cached_build_compile(described, &given);
    if (!call->is_made)
        call_make(call);
    if (call->status != CL_INVALID_VALUE && call->status != CL_INVALID_DEVICE &&
        call->status != CL_INVALID_OPERATION) {
        program_set_cached_build(program, NULL);
        program->was_built = true;
    }
    report_bypass(reason, start);
}

/* OpenCL forbids rebuilding a program that has kernels. After a hit the kernels belong to the
 * hidden program, so the call is tried on that one to get the driver's own error. */
static bool is_refused_for_kernels(struct tracked_program *program, struct build_call *call)
{
    struct cached_build *cached = program_cache_hit(program);
    bool is_refused = false;
    if (cached) {
        struct build_call trial = *call;
        trial.program = cached->built.program;
        call_make(&trial);
        is_refused = trial.status != CL_SUCCESS;
        if (is_refused) {
            call->status = trial.status;
            call->owes_callback = trial.owes_callback;
            call->callback_program = call->program;
        }
    }
    cached_build_release(cached);
    return is_refused;
}

static const char *reason_to_bypass(const struct tracked_program *program,
                                    const struct build_call *call, enum call_scope scope,
                                    const struct cached_build *cached, bool knows_headers)
{
    if (scope == CALL_IRREGULAR || (program->is_binary && call->step != STEP_BUILD))
        return "its arguments are irregular";
    /* A rebuild can depend on earlier builds, which the key does not cover. For example, Intel's
     * CPU runtime reuses the last options when it is given none. */
    if (program->was_built)
        return "the program has been built before";
    if (scope == CALL_SOME_DEVICES)
        return "it is for only some of the program's devices";
    if (!cached)
        return "the driver does not describe its devices";
    return knows_headers ? NULL : "a header is no program made from source";
}

static void decide(struct tracked_program *program, struct build_call *call)
{
    bool has_kernels = atomic_load(&program->kernels) > 0;
    if (has_kernels && program->source.size && is_refused_for_kernels(program, call))
        return;
    if (has_kernels || !program->source.size) {
        leave_to_driver(program, call, NULL, NULL);
        return;
    }
    device_ids devices = {0};
    query_program_devices(&next, program->handle, &devices);
    enum call_scope scope = call_scope(call, &devices);
    bool knows_headers = false;
    struct cached_build *cached =
        scope == CALL_IRREGULAR ? NULL : describe_call(program, call, &devices, &knows_headers);
    const char *reason = reason_to_bypass(program, call, scope, cached, knows_headers);
    if (scope != CALL_IRREGULAR && program->was_built)
        program_run_skipped_build(program);
    if (!reason)
        reason = try_cache(program, call, cached_build_retain(cached));
    if (reason)
        leave_to_driver(program, call, cached, reason);
    cached_build_release(cached);
    ARRAY_FREE(&devices);
}

static cl_int handle_call(struct build_call *call)
{
    struct tracked_program *program = program_use(call->program);
    if (!program) {
        double start = clock_now();
        call_forward(call);
        if (!layer_stands_aside())
            report_bypass(NULL, start);
        return call->status;
    }
    pthread_mutex_lock(&program->building);
    decide(program, call);
    pthread_mutex_unlock(&program->building);
    program_leave(program);
    return call_finish(call);
}

static cl_int CL_API_CALL build(cl_program program, cl_uint device_count,
                                const cl_device_id *devices, const char *options,
                                call_notify *notify, void *user_data)
{
    return handle_call(&(struct build_call){.step = STEP_BUILD,
                                            .program = program,
                                            .device_count = device_count,
                                            .devices = devices,
                                            .options = options,
                                            .notify = notify,
                                            .user_data = user_data});
}

static cl_int CL_API_CALL compile(cl_program program, cl_uint device_count,
                                  const cl_device_id *devices, const char *options,
                                  cl_uint header_count, const cl_program *headers,
                                  const char **header_names, call_notify *notify, void *user_data)
{
    return handle_call(&(struct build_call){.step = STEP_COMPILE,
                                            .program = program,
                                            .device_count = device_count,
                                            .devices = devices,
                                            .options = options,
                                            .input_count = header_count,
                                            .inputs = headers,
                                            .header_names = header_names,
                                            .notify = notify,
                                            .user_data = user_data});
}

void build_install(cl_icd_dispatch *table)
{
    table->clBuildProgram = build;
    table->clCompileProgram = compile;
}
