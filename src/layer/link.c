/* clLinkProgram. Its key is made from its inputs' binaries. There is no program yet, so after a hit
 * the twin itself is the application's handle. */
#include "base/clock.h"
#include "driver/query.h"
#include "layer/call.h"
#include "layer/layer.h"
#include "layer/parts.h"
#include "layer/program.h"
#include "layer/report.h"

#include <stdlib.h>

struct inputs {
    struct call *call;
    size_t count;
    const cl_program *given; /* the application's */
    cl_program *handles;     /* as the driver must see them */
    struct twin **twins;     /* NULL for those that the driver has built itself */
};

static bool inputs_open(struct inputs *inputs, struct call *call)
{
    inputs->call = call;
    inputs->given = call->inputs;
    inputs->handles = calloc(call->input_count, sizeof *inputs->handles);
    inputs->twins = calloc(call->input_count, sizeof(struct twin *));
    if (!inputs->handles || !inputs->twins)
        return false;
    inputs->count = call->input_count;
    for (size_t i = 0; i < inputs->count; i++) {
        struct program *program = program_use(call->inputs[i]);
        inputs->twins[i] = program_twin(program);
        inputs->handles[i] = inputs->twins[i] ? inputs->twins[i]->built.program : call->inputs[i];
        program_leave(program);
    }
    return true;
}

static void inputs_close(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        twin_leave(inputs->twins[i]);
    free(inputs->twins);
    free(inputs->handles);
}

/* The driver is about to link. Where it would make less of a loaded object than of its own, that is
 * compiled after all; but not if it might now come out as other code than the key has. */
static void inputs_make_real(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const struct twin *twin = inputs->twins[i];
        if (!twin || twin->request.step != STEP_COMPILE || twin->request.is_il ||
            !backend_driver(&twin->backend)->objects_may_forget || !twin_is_current(twin))
            continue;
        struct program *program = program_use(inputs->given[i]);
        program_lock_and_make_real(program);
        program_leave(program);
        if (twin_is_current(twin))
            inputs->handles[i] = inputs->given[i];
    }
}

static cl_int link_for_cache(void *data, const struct backend *backend, const char *options,
                             cl_program *program)
{
    const struct inputs *inputs = data;
    inputs_make_real(inputs);
    return call_as_given(inputs->call).call(inputs->call, backend, options, program);
}

static bool add_input(struct twin *link, size_t place, cl_program handle, const struct twin *twin)
{
    const struct target *target = &link->targets[place];
    struct buffer binary = {0};
    struct error ignored = {0};
    cl_context context = NULL;
    next.clGetProgramInfo(handle, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
    bool added =
        context == link->backend.context && query_awaits_a_link(&next, handle, target->device) &&
        (twin ? twin_binary(twin, twin_place(twin, target->device), &binary)
              : !compiler_export(&link->backend, handle, target->device, &binary, &ignored));
    if (added && !backend_repeats_identity(&link->backend, place))
        request_add_input(&link->parts, &target->identity_digest, buffer_bytes(&binary));
    error_clear(&ignored);
    buffer_free(&binary);
    return added;
}

/* Returns whether the call is done. Takes over the twin. */
static bool run(struct call *call, struct inputs *inputs, struct twin *twin)
{
    struct given_handles given = {.call = link_for_cache, .call_data = inputs};
    twin_run(twin, &given);
    bool is_hit = twin_stands_in(twin);
    if (is_hit)
        next.clRetainProgram(call->program = twin->built.program);
    else
        twin_forget_program(twin);
    bool is_followed = call->program && program_follow_link(call->program, twin);
    if (!is_followed)
        twin_leave(twin);
    if (is_hit)
        call_spare(call);
    return is_hit || call->is_made;
}

/* Returns why the cache was not asked, or NULL if the call is done. */
static const char *try_cache(struct call *call, struct inputs *inputs)
{
    struct buffer devices = {0};
    query_context_array(&next, call->context, CL_CONTEXT_DEVICES, &devices);
    struct twin *twin = call_reach(call, &devices) == CALL_ALL_DEVICES
                            ? twin_prepare(call->context, &devices, STEP_LINK, call->options)
                            : NULL;
    buffer_free(&devices);
    if (!twin)
        return "it is not for just the context's devices";
    bool known = true;
    for (size_t place = 0; place < twin->backend.target_count; place++)
        for (size_t i = 0; i < inputs->count && known; i++)
            known = add_input(twin, place, inputs->handles[i], inputs->twins[i]);
    if (known)
        return run(call, inputs, twin) ? NULL : "out of memory";
    twin_leave(twin);
    return "the driver gives no object for one of its inputs";
}

static void carry_out(struct call *call)
{
    double start = clock_now();
    struct inputs inputs = {0};
    if (inputs_open(&inputs, call)) {
        call->inputs = inputs.handles;
        /* libkiln caches its own links, but their inputs may be the application's. */
        const char *reason = layer_stands_aside() ? NULL : try_cache(call, &inputs);
        if (reason || layer_stands_aside()) {
            inputs_make_real(&inputs);
            call_make(call);
        }
        if (reason)
            report_passed(reason, start);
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
    struct call call = {.step = STEP_LINK,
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
        carry_out(&call);
    call_finish(&call);
    if (status)
        *status = call.status;
    return call.program;
}

void link_install(cl_icd_dispatch *table)
{
    table->clLinkProgram = link_program;
}
