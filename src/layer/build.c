/* clBuildProgram and clCompileProgram. The options are known only now, so this is where it is
 * decided whether the cache answers. */
#include "base/clock.h"
#include "driver/query.h"
#include "layer/call.h"
#include "layer/layer.h"
#include "layer/parts.h"
#include "layer/program.h"
#include "layer/report.h"

static bool add_headers(const struct call *call, struct buffer *parts)
{
    bool known = !call->input_count == !call->inputs && !call->inputs == !call->header_names;
    for (size_t i = 0; known && i < call->input_count; i++) {
        struct program *header = program_use(call->inputs[i]);
        known = header && header->source.size && !header->is_il && call->header_names[i];
        if (known)
            request_add_header(parts, bytes_of(call->header_names[i]),
                               buffer_bytes(&header->source));
        program_leave(header);
    }
    return known;
}

/* NULL if the driver does not describe the devices. */
static struct twin *describe_call(const struct program *program, const struct call *call,
                                  const struct buffer *devices, bool *knows_headers)
{
    struct twin *twin = twin_prepare(program->context, devices, call->step, call->options);
    if (!twin)
        return NULL;
    twin->request.is_il = program->is_il;
    twin->request.source = buffer_bytes(&program->source);
    twin->parts.failed = program->constants.failed;
    buffer_add(&twin->parts, buffer_bytes(&program->constants));
    *knows_headers = add_headers(call, &twin->parts);
    twin->request.parts = buffer_bytes(&twin->parts);
    return twin;
}

/* Takes over the twin. Returns why the cache was not asked, or NULL if the call is done. */
static const char *try_cache(struct program *program, struct call *call, struct twin *twin)
{
    struct given_handles given = call_as_given(call);
    twin_run(twin, &given);
    if (twin_stands_in(twin)) {
        call_spare(call);
    } else if (call->is_made) {
        twin_forget_program(twin);
    } else {
        twin_leave(twin);
        return "out of memory";
    }
    program_set_twin(program, twin);
    program->has_past = true;
    return NULL;
}

/* With `described`, the driver's own cache cannot give stale code. The program's twin stays if the
 * driver did not even begin. */
static void leave_to_driver(struct program *program, struct call *call,
                            const struct twin *described, const char *reason)
{
    double start = clock_now();
    struct given_handles given = call_as_given(call);
    if (described)
        twin_compile(described, &given);
    if (!call->is_made)
        call_make(call);
    if (call->status != CL_INVALID_VALUE && call->status != CL_INVALID_DEVICE &&
        call->status != CL_INVALID_OPERATION) {
        program_set_twin(program, NULL);
        program->has_past = true;
    }
    report_passed(reason, start);
}

/* A driver must refuse a program that has kernels, but sees only the twin's: so that is asked. */
static bool is_refused_for_kernels(struct program *program, struct call *call)
{
    struct twin *twin = program_twin(program);
    bool is_refused = false;
    if (twin) {
        struct call trial = *call;
        trial.program = twin->built.program;
        call_make(&trial);
        is_refused = trial.status != CL_SUCCESS;
        if (is_refused) {
            call->status = trial.status;
            call->owes_callback = trial.owes_callback;
            call->callback_program = call->program;
        }
    }
    twin_leave(twin);
    return is_refused;
}

static const char *reason_to_pass(const struct program *program, enum call_reach reach,
                                  const struct twin *twin, bool knows_headers)
{
    if (reach == CALL_IRREGULAR)
        return "its arguments are irregular";
    /* What comes of a rebuild depends on the builds before it, which are in no key: given no
     * options, Intel's CPU runtime uses the last ones again. */
    if (program->has_past)
        return "the program has been built before";
    if (reach == CALL_SOME_DEVICES)
        return "it is for only some of the program's devices";
    if (!twin)
        return "the driver does not describe its devices";
    return knows_headers ? NULL : "a header is no program made from source";
}

static void decide(struct program *program, struct call *call)
{
    bool has_kernels = atomic_load(&program->kernels) > 0;
    if (has_kernels && program->source.size && is_refused_for_kernels(program, call))
        return;
    if (has_kernels || !program->source.size) {
        leave_to_driver(program, call, NULL, NULL);
        return;
    }
    struct buffer devices = {0};
    query_program_array(&next, program->handle, CL_PROGRAM_DEVICES, &devices);
    enum call_reach reach = call_reach(call, &devices);
    bool knows_headers = false;
    struct twin *twin =
        reach == CALL_IRREGULAR ? NULL : describe_call(program, call, &devices, &knows_headers);
    const char *reason = reason_to_pass(program, reach, twin, knows_headers);
    if (reach != CALL_IRREGULAR && program->has_past)
        program_make_real(program);
    if (!reason)
        reason = try_cache(program, call, twin_use(twin));
    if (reason)
        leave_to_driver(program, call, twin, reason);
    twin_leave(twin);
    buffer_free(&devices);
}

static cl_int carry_out(struct call *call)
{
    struct program *program = program_use(call->program);
    if (!program) {
        double start = clock_now();
        call_forward(call);
        if (!layer_stands_aside())
            report_passed(NULL, start);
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
    return carry_out(&(struct call){.step = STEP_BUILD,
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
    return carry_out(&(struct call){.step = STEP_COMPILE,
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
