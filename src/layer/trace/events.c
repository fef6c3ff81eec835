/* Wraps the event functions, to hide the tracing from the application and to record a command as
 * soon as the application can know that it has ended. */
#include "layer/layer.h"
#include "layer/trace/parts.h"
#include "layer/trace/recorder.h"

#include <stdlib.h>
#include <string.h>

static cl_int CL_API_CALL wait_for(cl_uint count, const cl_event *events)
{
    cl_int status = next.clWaitForEvents(count, events);
    for (cl_uint i = 0; !status && i < count; i++)
        recorder_poll_event(events[i]);
    recorder_flush();
    return status;
}

static bool says_ended(const void *value)
{
    cl_int status;
    memcpy(&status, value, sizeof status);
    return status <= CL_COMPLETE;
}

static cl_int CL_API_CALL get_info(cl_event event, cl_event_info name, size_t capacity, void *value,
                                   size_t *size)
{
    cl_int status = next.clGetEventInfo(event, name, capacity, value, size);
    if (status || !value)
        return status;
    if (name == CL_EVENT_REFERENCE_COUNT) {
        cl_uint count = 0;
        status = recorder_count_references(event, &count);
        memcpy(value, &count, sizeof count);
    } else if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && says_ended(value)) {
        recorder_poll_event(event);
        recorder_flush();
    }
    return status;
}

static cl_int CL_API_CALL get_profiling_info(cl_event event, cl_profiling_info name,
                                             size_t capacity, void *value, size_t *size)
{
    cl_command_queue queue = NULL;
    next.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    if (recorder_queue(queue).hides_profiling)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return next.clGetEventProfilingInfo(event, name, capacity, value, size);
}

typedef void CL_CALLBACK notify_function(cl_event event, cl_int status, void *data);

struct wrapped_callback {
    notify_function *function;
    void *data;
};

/* Records the command before the application's callback runs. Callbacks come in any order, and the
 * application may exit as soon as its own has run. */
static void CL_CALLBACK notify(cl_event event, cl_int status, void *data)
{
    struct wrapped_callback callback = *(struct wrapped_callback *)data;
    free(data);
    recorder_poll_event(event);
    recorder_flush();
    callback.function(event, status, callback.data);
}

static cl_int CL_API_CALL set_callback(cl_event event, cl_int when, notify_function *function,
                                       void *data)
{
    struct wrapped_callback *callback =
        function && when == CL_COMPLETE ? malloc(sizeof *callback) : NULL;
    if (!callback)
        return next.clSetEventCallback(event, when, function, data);
    *callback = (struct wrapped_callback){function, data};
    cl_int status = next.clSetEventCallback(event, when, notify, callback);
    if (status)
        free(callback);
    return status;
}

void trace_wrap_events(cl_icd_dispatch *table)
{
    table->clWaitForEvents = wait_for;
    table->clSetEventCallback = set_callback;
    table->clGetEventInfo = get_info;
    table->clGetEventProfilingInfo = get_profiling_info;
}
