/* Polls the events of a kiln's queued commands and callbacks, and acts on those that have ended. */
#include "runtime/queue/monitor.h"

#include "base/clock.h"
#include "compile/native/loader.h"
#include "runtime/queue/callback.h"
#include "runtime/queue/event_status.h"
#include "runtime/queue/profile.h"
#include "runtime/queue/timeline.h"

#include <stdlib.h>

#define COLLECTION_INTERVAL 64

bool monitor_needs_timing(const kiln *k)
{
    return k->settings.profile || k->settings.trace[0];
}

/* Commands behind one that awaits events may fail with it, so they are all monitored too. */
void monitor_update(kiln *k)
{
    k->monitors_all = k->monitor.handler || k->monitor.awaiting_count || monitor_needs_timing(k) ||
                      k->settings.checks_bounds;
}

cl_int monitor_reserve(kiln *k, const char *operation)
{
    if (ARRAY_RESERVE(&k->monitor.pending, 1))
        return CL_SUCCESS;
    k->monitor.pending.failed = false;
    return state_out_of_memory(k, operation);
}

cl_event *monitor_copy_events(const cl_event *events, size_t count)
{
    cl_event *copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        clRetainEvent(copy[i] = events[i]);
    return copy;
}

/* Frees the list, and returns whether one of its events has failed. */
static bool release_awaited(cl_event *events)
{
    bool has_failed = false;
    for (cl_event *event = events; event && *event; event++) {
        has_failed |= event_status(*event) < 0;
        clReleaseEvent(*event);
    }
    free(events);
    return has_failed;
}

void monitor_add(kiln *k, const struct monitored_event *monitored)
{
    struct event_monitor *monitor = &k->monitor;
    clRetainEvent(monitored->event);
    ARRAY_PUSH(&monitor->pending, *monitored);
    monitor->awaiting_count += monitored->awaits_events;
    monitor_update(k);
    if (monitor->pending.count >= monitor->next_collection)
        monitor_collect(k, MONITOR_POLL);
}

static void report_failure(struct event_monitor *monitor, const struct monitored_event *command,
                           cl_int status)
{
    const kiln_profile_row *row = command->entry ? &command->entry->row : NULL;
    const char *kernel = row && row->is_kernel ? row->name : "";
    struct error cause = {0}, error = {0};
    monitor->has_seen_failure = true;
    error_set(&cause, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "%s%sthe queued command %s",
              kernel, *kernel ? ": " : "", event_failure_words(status).text);
    error_report(monitor->handler ? &error : &monitor->unreported, command->operation, &cause);
    if (monitor->handler)
        monitor->handler(
            &(kiln_failure){command->operation, kernel, command->event, status, error_text(&error)},
            monitor->handler_data);
    error_clear(&error);
}

static struct timing timing_on_host(double start)
{
    cl_ulong began = (cl_ulong)(start * 1e9);
    return (struct timing){true, began, began, (cl_ulong)(clock_now() * 1e9)};
}

void monitor_record(kiln *k, const struct monitored_event *command)
{
    if (!command->entry || !monitor_needs_timing(k))
        return;
    struct timing timing = command->event ? timing_read(&loader_dispatch, command->event)
                                          : timing_on_host(command->queued);
    profile_count(command->entry, command->bytes, timing);
    if (k->settings.trace[0] && timing.is_known)
        timeline_add(k, command, timing);
}

/* Deals with an event if it has ended. Returns false if it must stay pending. */
static bool retire(kiln *k, const struct monitored_event *monitored, enum monitor_mode mode)
{
    cl_int status = event_status(monitored->event);
    if (status > CL_COMPLETE && mode != MONITOR_CLOSE)
        return false;
    if (monitored->callback && !callback_end(monitored->callback, mode != MONITOR_POLL))
        return false;
    if (release_awaited(monitored->awaited) && status == CL_COMPLETE)
        status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (status == CL_COMPLETE)
        monitor_record(k, monitored);
    else if (status < 0 && monitored->is_async)
        report_failure(&k->monitor, monitored, status);
    if (monitored->on_end)
        monitored->on_end->run(k, monitored->on_end, status);
    k->monitor.awaiting_count -= monitored->awaits_events;
    /* PoCL 3.1 touches a failed event again whenever another that it waited for ends. */
    if (status < 0)
        ARRAY_PUSH(&k->monitor.failed, monitored->event);
    else
        clReleaseEvent(monitored->event);
    return true;
}

void monitor_collect(kiln *k, enum monitor_mode mode)
{
    struct event_monitor *monitor = &k->monitor;
    struct monitored_event *pending = monitor->pending.items;
    size_t count = monitor->pending.count, kept = 0;
    first_launch_collect(mode == MONITOR_CLOSE ? &k->launches : NULL);
    if (count == 0 && !k->timeline.events.size)
        return;
    for (size_t i = 0; i < count; i++)
        if (!retire(k, &pending[i], mode))
            pending[kept++] = pending[i];
    monitor->pending.count = kept;
    /* Doubling keeps the cost for each command constant, however long the backlog. */
    monitor->next_collection = 2 * kept + COLLECTION_INTERVAL;
    monitor_update(k);
    timeline_flush(k);
}

/* Rusticl 22.3 returns from clFinish when the last command is complete, and marks those before it
 * a moment later, on another thread. */
cl_int monitor_finish_queue(const kiln *k, cl_command_queue queue)
{
    cl_int status = clFinish(queue);
    const struct monitored_event *pending = k->monitor.pending.items;
    for (size_t i = 0; !status && i < k->monitor.pending.count; i++) {
        cl_command_queue own = NULL;
        clGetEventInfo(pending[i].event, CL_EVENT_COMMAND_QUEUE, sizeof own, &own, NULL);
        if (own == queue && event_status(pending[i].event) > CL_COMPLETE)
            clWaitForEvents(1, &pending[i].event);
    }
    return status;
}

cl_int monitor_end_blocking_call(kiln *k, enum monitor_mode mode, cl_int status)
{
    monitor_collect(k, mode);
    struct error *unreported = &k->monitor.unreported;
    if (!unreported->code)
        return status;
    if (!k->error.code) {
        k->error = *unreported;
        *unreported = (struct error){0};
    }
    error_clear(unreported);
    return status ? status : k->error.code;
}

void monitor_free(kiln *k)
{
    struct event_monitor *monitor = &k->monitor;
    for (size_t i = 0; i < monitor->failed.count; i++)
        clReleaseEvent(monitor->failed.items[i]);
    ARRAY_FREE(&monitor->failed);
    ARRAY_FREE(&monitor->pending);
    error_clear(&monitor->unreported);
}

cl_int kiln_error_set_handler(kiln *k, kiln_error_function *handler, void *user_data)
{
    cl_int status = state_check(k);
    if (status)
        return status;
    monitor_collect(k, MONITOR_POLL);
    k->monitor.handler = handler;
    k->monitor.handler_data = user_data;
    monitor_update(k);
    return CL_SUCCESS;
}
