/* The events that a kiln owns, user events, and waiting for events. */
#include "runtime/queue/event.h"

#include "compile/native/loader.h"
#include "compile/native/track.h"
#include "runtime/owned.h"
#include "runtime/queue/callback.h"
#include "runtime/queue/event_status.h"
#include "runtime/queue/monitor.h"
#include "runtime/queue/wait_list.h"

static void abandon(cl_event user_event)
{
    if (event_status(user_event) > CL_COMPLETE)
        clSetUserEventStatus(user_event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

static void release_event(const void *handle)
{
    clReleaseEvent((cl_event)handle);
}

static void release_user_event(const void *handle)
{
    abandon((cl_event)handle);
    release_event(handle);
}

static const struct owned_kind event_kind = {.release = release_event};
static const struct owned_kind user_event_kind = {.release = release_user_event};

cl_int event_own(kiln *k, const char *operation, cl_event event)
{
    return owned_add_handle(k, operation, event, &event_kind);
}

bool event_is_owned(const kiln *k, cl_event event)
{
    return owned_find(k, event, &event_kind) || owned_find(k, event, &user_event_kind);
}

cl_event kiln_event_adopt(kiln *k, cl_event event)
{
    if (!event)
        return NULL;
    if (k && event_is_owned(k, event))
        state_fail(k, __func__, CL_INVALID_EVENT, "this kiln owns that event already");
    if (!state_check(k))
        return event_own(k, __func__, event) ? NULL : event;
    if (!fork_has_lost_drivers)
        clReleaseEvent(event);
    return NULL;
}

void event_abandon_all(kiln *k)
{
    for (const struct owned *owned = k->owned; owned; owned = owned->hh.next)
        if (owned->kind == &user_event_kind)
            abandon((cl_event)owned->handle);
}

cl_event kiln_user_event(kiln *k)
{
    if (state_check(k))
        return NULL;
    cl_int status = CL_SUCCESS;
    cl_event event = clCreateUserEvent(kiln_context(k), &status);
    if (state_check_call(k, __func__, status, "clCreateUserEvent"))
        return NULL;
    return owned_add_handle(k, __func__, event, &user_event_kind) ? NULL : event;
}

static cl_int end_user_event(kiln *k, const char *operation, cl_event event, cl_int status)
{
    if (state_is_unusable(k))
        return state_skipped(k);
    cl_command_type type = 0;
    if (event)
        clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    if (type != CL_COMMAND_USER)
        return state_fail(k, operation, CL_INVALID_EVENT, "the event is %s",
                          event ? "not a user event" : "NULL");
    if (event_status(event) <= CL_COMPLETE)
        return state_fail(k, operation, CL_INVALID_OPERATION, "the event has ended already");
    cl_int result = clSetUserEventStatus(event, status);
    if (status < 0)
        monitor_collect(k, MONITOR_POLL);
    return state_check_call(k, operation, result, "clSetUserEventStatus");
}

cl_int kiln_event_complete(kiln *k, cl_event event)
{
    return end_user_event(k, __func__, event, CL_COMPLETE);
}

cl_int kiln_event_fail(kiln *k, cl_event event, cl_int status)
{
    if (k && status >= 0)
        return state_fail(k, __func__, CL_INVALID_VALUE, "the status is %d, but must be negative",
                          status);
    return end_user_event(k, __func__, event, status);
}

static cl_int wait_for(kiln *k, struct wait_list list)
{
    cl_int status = state_check(k);
    return status ? status : monitor_end_blocking_call(k, MONITOR_POLL, wait_list_wait(k, &list));
}

cl_int kiln_events_wait(kiln *k, const cl_event *events, size_t count)
{
    return wait_for(k, (struct wait_list){.operation = __func__, .events = events, .count = count});
}

cl_int kiln_event_wait(kiln *k, cl_event event)
{
    return wait_for(k, (struct wait_list){.operation = __func__, .events = &event, .count = 1});
}

bool kiln_event_is_done(kiln *k, cl_event event)
{
    struct wait_list list = {.operation = __func__, .events = &event, .count = 1};
    if (state_check(k))
        return true;
    cl_int status = wait_list_check(k, &list);
    if (status)
        monitor_end_blocking_call(k, MONITOR_POLL, status);
    return status || !list.is_pending;
}

double kiln_event_seconds(kiln *k, cl_event event)
{
    if (!state_check(k) && !event)
        state_fail(k, __func__, CL_INVALID_EVENT, "the event is NULL");
    if (wait_for(k, (struct wait_list){.operation = __func__, .events = &event, .count = 1}))
        return -1;
    struct timing timing = timing_read(&loader_dispatch, event);
    if (timing.is_known)
        return timing_seconds(timing);
    state_fail(k, __func__, CL_PROFILING_INFO_NOT_AVAILABLE,
               "the event is not that of a command on a queue with profiling; set "
               "`profiling` for the queue, or `profile` for the kiln");
    return -1;
}

static cl_int flush_queue_of(kiln *k, const char *operation, cl_event event)
{
    if (!event)
        return state_fail(k, operation, CL_INVALID_EVENT, "the event is NULL");
    if (event_status(event) < 0)
        return CL_SUCCESS;
    cl_command_queue queue = NULL;
    cl_int status = clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    /* Unflushed, the command might not start before the next blocking call. */
    return state_check_call(k, operation, queue ? clFlush(queue) : status, "clFlush");
}

cl_int kiln_event_notify(kiln *k, cl_event event, kiln_event_function *function, void *user_data)
{
    if (state_check(k) || flush_queue_of(k, __func__, event) || monitor_reserve(k, __func__))
        return kiln_status(k);
    if (!function)
        return state_fail(k, __func__, CL_INVALID_VALUE, "the function is NULL");
    struct callback *callback = NULL;
    cl_int status = callback_register(event, function, user_data, &callback);
    if (!status)
        monitor_add(k, &(struct monitored_event){.event = event, .callback = callback});
    else if (status == CL_OUT_OF_HOST_MEMORY)
        return state_out_of_memory(k, __func__);
    return state_check_call(k, __func__, status, "clSetEventCallback");
}
