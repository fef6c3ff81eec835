/* The steps before and after every clEnqueue call, and markers and barriers. */
#include "runtime/queue/command.h"

#include "base/clock.h"
#include "base/sized.h"
#include "runtime/context.h"
#include "runtime/queue/event.h"
#include "runtime/queue/event_status.h"
#include "runtime/queue/monitor.h"
#include "runtime/queue/profile.h"
#include "runtime/queue/queue.h"
#include "runtime/queue/wait_list.h"

/* A blocking call waits for its list on the host, where it can tell which event failed. */
static cl_int read_wait_list(kiln *k, struct queue_command *command, const kiln_when *when)
{
    struct wait_list list = {.operation = command->operation,
                             .events = when->after,
                             .count = when->after_count,
                             .queue = command->queue};
    cl_int status = when->async ? wait_list_check(k, &list) : wait_list_wait(k, &list);
    if (status)
        return monitor_end_blocking_call(k, MONITOR_POLL, status);
    command->after_count = list.present_count;
    command->after = list.present;
    command->awaits_events = list.is_pending;
    return CL_SUCCESS;
}

static cl_int read_when(kiln *k, struct queue_command *command, const kiln_when *when)
{
    command->is_async = when->async;
    command->callers_event = when->replace ? when->replace : when->event;
    command->replaced = when->replace ? *when->replace : NULL;
    if (when->replace && when->event)
        return state_fail(k, command->operation, CL_INVALID_VALUE, "give either event or replace");
    if (command->replaced && !event_is_owned(k, command->replaced))
        return state_fail(k, command->operation, CL_INVALID_EVENT,
                          "the event to replace is none of this kiln's");
    if (when->queue && when->queue != command->queue) {
        command->queue = when->queue;
        if (!(command->device = queue_check(k, command->operation, when->queue)))
            return CL_INVALID_COMMAND_QUEUE;
    }
    return when->after_count ? read_wait_list(k, command, when) : CL_SUCCESS;
}

static cl_int begin_with(kiln *k, struct queue_command *command, const kiln_when *given)
{
    kiln_when when;
    struct error error = {0};
    sized_read(&when, sizeof when, given, SIZE_THROUGH(kiln_when, queue), &error);
    cl_int status = state_check(k);
    if (!status)
        status =
            error.code ? state_report(k, command->operation, &error) : read_when(k, command, &when);
    error_clear(&error);
    /* The wait list has been copied, so `event` may point into it. */
    if (when.event)
        *when.event = NULL;
    return status;
}

cl_int command_begin(kiln *k, struct queue_command *command, const kiln_when *when)
{
    command->queue = k ? k->queue : NULL;
    command->device = k ? k->device : NULL;
    cl_int status = when ? begin_with(k, command, when) : state_check(k);
    if (status)
        return status;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a NULL kiln has failed above. */
    command->is_monitored = k->monitors_all || command->awaits_events;
    if (command->is_monitored) {
        if ((status = monitor_reserve(k, command->operation)))
            return status;
        command->queued = monitor_needs_timing(k) ? clock_now() : 0;
    }
    /* With the blocking flag, PoCL 3.1 waits for the whole queue and reports no failure. */
    command->block = command->can_block && !command->is_async && !command->is_monitored;
    bool needs_event =
        command->callers_event || command->is_monitored || (!command->is_async && !command->block);
    command->event_slot = needs_event ? &command->event : NULL;
    return CL_SUCCESS;
}

cl_int command_skip(kiln *k, const kiln_when *when)
{
    return command_begin(k, &(struct queue_command){0}, when);
}

static cl_int wait_for(kiln *k, const struct queue_command *command)
{
    cl_int waited = clWaitForEvents(1, &command->event);
    cl_int status = waited ? event_status(command->event) : CL_COMPLETE;
    if (status >= 0)
        return state_check_call(k, command->operation, waited, "clWaitForEvents");
    return state_fail(k, command->operation, waited, "%s%sthe command %s",
                      command->kernel ? command->kernel : "", command->kernel ? ": " : "",
                      event_failure_words(status).text);
}

static void add_to_monitor(kiln *k, const struct queue_command *command)
{
    struct profile_entry *entry =
        command->only_orders ? NULL : profile_find_entry(k, command->operation, command->kernel);
    struct monitored_event monitored = {.event = command->event,
                                        .operation = command->operation,
                                        .entry = entry,
                                        .on_end = command->on_end,
                                        .bytes = command->bytes,
                                        .queued = command->queued,
                                        .is_async = command->is_async,
                                        .awaits_events = command->awaits_events};
    if (command->event && command->awaits_events &&
        k->context->targets[command->device->index].driver->hides_failed_waits)
        monitored.awaited = monitor_copy_events(command->after, command->after_count);
    if (command->event)
        monitor_add(k, &monitored);
    else
        monitor_record(k, &monitored);
}

cl_int command_end(kiln *k, struct queue_command *command, cl_int status, const char *function)
{
    if (state_check_call(k, command->operation, status, function))
        return status;
    if (command->event && !command->is_async)
        status = wait_for(k, command);
    if (command->is_monitored)
        add_to_monitor(k, command);
    if (!command->is_async)
        status = monitor_end_blocking_call(k, MONITOR_POLL, status);
    if (!command->event)
        return status;
    if (status || !command->callers_event) {
        clReleaseEvent(command->event);
        return status;
    }
    if ((status = event_own(k, command->operation, command->event)))
        return status;
    *command->callers_event = command->event;
    return kiln_release(k, command->replaced);
}

static cl_int end_with_marker(kiln *k, struct queue_command *command)
{
    command->only_orders = true;
    command->event_slot = &command->event;
    return command_end(k, command,
                       clEnqueueMarkerWithWaitList(command->queue, COMMAND_EVENTS(command)),
                       "clEnqueueMarkerWithWaitList");
}

cl_int command_end_empty(kiln *k, struct queue_command *command)
{
    return command->after_count || command->callers_event ? end_with_marker(k, command)
                                                          : CL_SUCCESS;
}

cl_int kiln_marker(kiln *k, const kiln_when *when)
{
    struct queue_command command = {.operation = __func__};
    cl_int status = command_begin(k, &command, when);
    return status ? status : end_with_marker(k, &command);
}

cl_int kiln_barrier(kiln *k, const kiln_when *when)
{
    struct queue_command command = {.operation = __func__, .only_orders = true};
    cl_int status = command_begin(k, &command, when);
    if (status)
        return status;
    return command_end(k, &command,
                       clEnqueueBarrierWithWaitList(command.queue, COMMAND_EVENTS(&command)),
                       "clEnqueueBarrierWithWaitList");
}
