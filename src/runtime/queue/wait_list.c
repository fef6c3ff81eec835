/* Checking a list of events, and waiting for it. */
#include "runtime/queue/wait_list.h"

#include <stdio.h>

cl_int event_status(cl_event event)
{
    cl_int status = CL_INVALID_EVENT;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

struct failure_words event_failure_words(cl_int status)
{
    struct failure_words words;
    /* PoCL 3.1 gives -1 for every failure, and the name of that code would mislead. */
    bool has_name = status != -1;
    snprintf(words.text, sizeof words.text, "failed with status %d%s%s", status,
             has_name ? ", " : "", has_name ? error_code_name(status) : "");
    return words;
}

static cl_int check_event(kiln *k, struct wait_list *list, size_t place)
{
    cl_event event = list->events[place];
    cl_context context = NULL;
    if (clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof context, &context, NULL))
        return state_fail(k, list->operation, CL_INVALID_EVENT_WAIT_LIST,
                          "the event at index %zu of the wait list is invalid", place);
    if (context != kiln_context(k))
        return state_fail(k, list->operation, CL_INVALID_CONTEXT,
                          "the event at index %zu of the wait list belongs to another context",
                          place);
    /* On PoCL 3.1, a command that is queued behind a failed event never ends. */
    cl_int status = event_status(event);
    if (status < 0)
        return state_fail(k, list->operation, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                          "the event at index %zu of the wait list %s", place,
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
    buffer_truncate(&k->wait_list, 0);
    for (size_t i = 0; i < list->count; i++) {
        if (!list->events[i])
            continue;
        cl_int status = check_event(k, list, i);
        if (status)
            return status;
        buffer_append(&k->wait_list, &list->events[i], sizeof(cl_event));
    }
    if (k->wait_list.failed) {
        buffer_free(&k->wait_list);
        return state_out_of_memory(k, list->operation);
    }
    list->present_count = (cl_uint)BUFFER_COUNT(&k->wait_list, cl_event);
    list->present = list->present_count ? BUFFER_ITEMS(&k->wait_list, cl_event) : NULL;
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
