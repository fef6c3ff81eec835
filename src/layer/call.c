/* An application's call to build, compile or link, and its callback. */
#include "layer/call.h"

#include "base/table.h"
#include "layer/layer.h"

#include <pthread.h>

/* The calls that are waiting for the driver's callback. The callback is given a number and not a
 * pointer, because it may come after an error has ended the call. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t called_back = PTHREAD_COND_INITIALIZER;
static struct build_call *waiting;
static uintptr_t last_ticket;

static void call_driver(struct build_call *call, call_notify *notify, void *user_data)
{
    call->is_made = true;
    if (call->step == STEP_BUILD)
        call->status = next.clBuildProgram(call->program, call->device_count, call->devices,
                                           call->options, notify, user_data);
    else if (call->step == STEP_COMPILE)
        call->status = next.clCompileProgram(call->program, call->device_count, call->devices,
                                             call->options, call->input_count, call->inputs,
                                             call->header_names, notify, user_data);
    else
        call->program =
            next.clLinkProgram(call->context, call->device_count, call->devices, call->options,
                               call->input_count, call->inputs, notify, user_data, &call->status);
}

void call_forward(struct build_call *call)
{
    call_driver(call, call->notify, call->user_data);
}

static void CL_CALLBACK note_callback(cl_program program, void *ticket)
{
    struct build_call *call;
    pthread_mutex_lock(&mutex);
    DL_SEARCH_SCALAR(waiting, call, ticket, (uintptr_t)ticket);
    if (call) {
        call->owes_callback = true;
        call->callback_program = program;
    }
    pthread_cond_broadcast(&called_back);
    pthread_mutex_unlock(&mutex);
}

void call_make(struct build_call *call)
{
    call->owes_callback = false;
    if (!call->notify) {
        call_forward(call);
        return;
    }
    pthread_mutex_lock(&mutex);
    call->ticket = ++last_ticket;
    DL_APPEND(waiting, call);
    pthread_mutex_unlock(&mutex);

    call_driver(call, note_callback, (void *)call->ticket); /* NOLINT(performance-no-int-to-ptr) */

    pthread_mutex_lock(&mutex);
    while (call->status == CL_SUCCESS && !call->owes_callback)
        pthread_cond_wait(&called_back, &mutex);
    DL_DELETE(waiting, call); /* NOLINT(clang-analyzer-core.NullDereference): it is in the list. */
    pthread_mutex_unlock(&mutex);
}

/* Makes the call on a cache miss. The build status is checked too, since a driver that is given a
 * callback may return success from a build that then fails. */
static cl_int make_for_cache(void *data, const struct backend *backend, const char *options,
                             cl_program *program)
{
    struct build_call *call = data;
    const char *own_options = call->options;
    call->options = options ? options : own_options;
    call_make(call);
    call->options = own_options;
    if (call->program && !next.clRetainProgram(call->program))
        *program = call->program;
    for (size_t i = 0; i < backend->target_count && !call->status; i++) {
        cl_build_status status = CL_BUILD_ERROR;
        next.clGetProgramBuildInfo(call->program, backend->targets[i]->device,
                                   CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
        if (status != CL_BUILD_SUCCESS)
            return CL_BUILD_PROGRAM_FAILURE;
    }
    return call->status;
}

struct given_handles call_as_given(struct build_call *call)
{
    return (struct given_handles){.call = make_for_cache, .call_data = call};
}

void call_skip(struct build_call *call)
{
    call->status = CL_SUCCESS;
    call->owes_callback = call->notify != NULL;
    call->callback_program = call->program;
}

cl_int call_finish(const struct build_call *call)
{
    if (call->owes_callback)
        call->notify(call->callback_program, call->user_data);
    return call->status;
}

static bool is_among(cl_device_id device, const cl_device_id *devices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (devices[i] == device)
            return true;
    return false;
}

enum call_scope call_scope(const struct build_call *call, const device_ids *devices)
{
    size_t count = devices->count;
    if (!call->devices != !call->device_count || (call->user_data && !call->notify))
        return CALL_IRREGULAR;
    for (size_t i = 0; i < call->device_count; i++)
        if (!is_among(call->devices[i], devices->items, count) ||
            is_among(call->devices[i], call->devices, i))
            return CALL_IRREGULAR;
    return call->devices && call->device_count < count ? CALL_SOME_DEVICES : CALL_ALL_DEVICES;
}
