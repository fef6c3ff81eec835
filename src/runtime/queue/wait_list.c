/* Checking a list of events, and waiting for it. */
#include "runtime/queue/wait_list.h"

#include "runtime/queue/event_status.h"

static cl_int check_event(kiln *k, struct wait_list *list, size_t index)
{
    cl_event event = list->events[index];
    cl_context context = NULL;
    if (clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof context, &context, NULL))
        return state_fail(k, list->operation, CL_INVALID_EVENT_WAIT_LIST,
                          "the event at index %zu of the wait list is invalid", index);
    if (context != kiln_context(k))
        return state_fail(k, list->operation, CL_INVALID_CONTEXT,
                          "the event at index %zu of the wait list belongs to another context",
                          index);
    /* On PoCL 3.1, a command that is queued behind a failed event never ends. */
    cl_int status = event_status(event);
    if (status < 0)
        return state_fail(k, list->operation, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                          "the event at index %zu of the wait list %s", index,
                          event_failure_words(status).text);
    list->is_pending |= status != CL_COMPLETE;
    cl_command_queue queue = NULL;
    if (status == CL_QUEUED)
        clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    if (!queue || queue == list->queue)
        return CL_SUCCESS;
    return state_check_call(k, list->operation, clFlush(queue), "clFlush");
}

cl_int wait_list_check(kiln *k, struct wait_list *list)
{
    if (list->count > CL_UINT_MAX || (list->count && !list->events))
        return state_fail(k, list->operation, CL_INVALID_EVENT_WAIT_LIST,
                          "the wait list has %zu events%s", list->count,
                          list->events ? ", which is too many" : ", but is NULL");
    list->is_pending = false;
    k->wait_list.count = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (!list->events[i])
            continue;
        cl_int status = check_event(k, list, i);
        if (status)
            return status;
        ARRAY_PUSH(&k->wait_list, list->events[i]);
    }
    if (k->wait_list.failed) {
        ARRAY_FREE(&k->wait_list);
        return state_out_of_memory(k, list->operation);
    }
    list->present_count = (cl_uint)k->wait_list.count;
    list->present = list->present_count ? k->wait_list.items : NULL;
    return CL_SUCCESS;
}

cl_int wait_list_wait(kiln *k, struct wait_list *list)
{
    cl_int status = wait_list_check(k, list);
    if (status || !list->is_pending)
        return status;
    cl_int waited = clWaitForEvents(list->present_count, list->present);
    status = wait_list_check(k, list);
    return status ? status : state_check_call(k, list->operation, waited, "clWaitForEvents");
}
