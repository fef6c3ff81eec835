/* The commands and callbacks whose end a kiln needs to see. */
#include "runtime/queue/watch.h"

#include "base/clock.h"
#include "compile/native/loader.h"
#include "runtime/kernel/bounds.h"
#include "runtime/queue/callback.h"
#include "runtime/queue/profile.h"
#include "runtime/queue/timeline.h"
#include "runtime/queue/wait_list.h"

#include <stdlib.h>

#define SWEEP_INTERVAL 64

bool watch_takes_times(const kiln *k)
{
    return k->settings.profile || k->settings.trace[0];
}

/* Whatever follows a gated command may fail with it, so that is watched too. */
void watch_decide(kiln *k)
{
    k->watches_all = k->watch.handler || k->watch.gated_count || watch_takes_times(k) ||
                     k->settings.checks_bounds;
}

cl_int watch_reserve(kiln *k, const char *operation)
{
    struct buffer *pending = &k->watch.pending;
    size_t size = pending->size;
    if (!buffer_extend(pending, sizeof(struct watched))) {
        pending->failed = false;
        return state_out_of_memory(k, operation);
    }
    buffer_truncate(pending, size);
    return CL_SUCCESS;
}

cl_event *watch_copy_events(const cl_event *events, size_t count)
{
    cl_event *copy = calloc(count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        clRetainEvent(copy[i] = events[i]);
    return copy;
}

/* Frees the list, and returns whether one of its events has failed. */
static bool end_awaited(cl_event *events)
{
    bool has_failed = false;
    for (cl_event *event = events; event && *event; event++) {
        has_failed |= event_status(*event) < 0;
        clReleaseEvent(*event);
    }
    free(events);
    return has_failed;
}

void watch_add(kiln *k, const struct watched *watched)
{
    struct watch *watch = &k->watch;
    clRetainEvent(watched->event);
    buffer_append(&watch->pending, watched, sizeof *watched);
    watch->gated_count += watched->is_gated;
    watch_decide(k);
    if (BUFFER_COUNT(&watch->pending, struct watched) >= watch->next_sweep)
        watch_sweep(k, WATCH_GLANCE);
}

static void report_failure(struct watch *watch, const struct watched *command, cl_int status)
{
    const kiln_profile_row *row = command->tally ? &command->tally->row : NULL;
    const char *kernel = row && row->is_kernel ? row->name : "";
    struct error cause = {0}, error = {0};
    watch->has_seen_failure = true;
    error_set(&cause, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "%s%sthe queued command %s",
              kernel, *kernel ? ": " : "", event_failure_words(status).text);
    error_report(watch->handler ? &error : &watch->unreported, command->operation, &cause);
    if (watch->handler)
        watch->handler(
            &(kiln_failure){command->operation, kernel, command->event, status, error_text(&error)},
            watch->handler_data);
    error_clear(&error);
}

static struct timing timing_on_host(double start)
{
    cl_ulong began = (cl_ulong)(start * 1e9);
    return (struct timing){true, began, began, (cl_ulong)(clock_now() * 1e9)};
}

void watch_record(kiln *k, const struct watched *command)
{
    if (!command->tally || !watch_takes_times(k))
        return;
    struct timing timing = command->event ? timing_read(&loader_dispatch, command->event)
                                          : timing_on_host(command->queued);
    profile_count(command->tally, command->bytes, timing);
    if (k->settings.trace[0] && timing.is_known)
        timeline_add(k, command, timing);
}

/* Returns whether it is done with. */
static bool retire(kiln *k, const struct watched *watched, enum watch_patience patience)
{
    cl_int status = event_status(watched->event);
    if (status > CL_COMPLETE && patience != WATCH_CLOSE)
        return false;
    if (watched->callback && !callback_end(watched->callback, patience))
        return false;
    if (end_awaited(watched->awaited) && status == CL_COMPLETE)
        status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (status == CL_COMPLETE)
        watch_record(k, watched);
    else if (status < 0 && watched->is_async)
        report_failure(&k->watch, watched, status);
    if (watched->guarded)
        bounds_conclude(k, watched->guarded, status);
    k->watch.gated_count -= watched->is_gated;
    /* PoCL 3.1 touches a failed event again whenever another that it waited for ends. */
    if (status < 0)
        buffer_append(&k->watch.failed, &watched->event, sizeof watched->event);
    else
        clReleaseEvent(watched->event);
    return true;
}

void watch_sweep(kiln *k, enum watch_patience patience)
{
    struct watch *watch = &k->watch;
    struct watched *pending = BUFFER_ITEMS(&watch->pending, struct watched);
    size_t count = BUFFER_COUNT(&watch->pending, struct watched), kept = 0;
    first_launch_sweep(patience == WATCH_CLOSE ? &k->launches : NULL);
    if (count == 0 && !k->timeline.events.size)
        return;
    for (size_t i = 0; i < count; i++)
        if (!retire(k, &pending[i], patience))
            pending[kept++] = pending[i];
    buffer_truncate(&watch->pending, kept * sizeof *pending);
    /* Doubling keeps the cost for each command constant, however long the backlog. */
    watch->next_sweep = 2 * kept + SWEEP_INTERVAL;
    watch_decide(k);
    timeline_flush(k);
}

/* Rusticl 22.3 returns from clFinish when the last command is complete, and marks those before it
 * a moment later, on another thread. */
cl_int watch_finish_queue(const kiln *k, cl_command_queue queue)
{
    cl_int status = clFinish(queue);
    const struct watched *pending = BUFFER_ITEMS(&k->watch.pending, struct watched);
    for (size_t i = 0; !status && i < BUFFER_COUNT(&k->watch.pending, struct watched); i++) {
        cl_command_queue own = NULL;
        clGetEventInfo(pending[i].event, CL_EVENT_COMMAND_QUEUE, sizeof own, &own, NULL);
        if (own == queue && event_status(pending[i].event) > CL_COMPLETE)
            clWaitForEvents(1, &pending[i].event);
    }
    return status;
}

cl_int watch_settle(kiln *k, enum watch_patience patience, cl_int status)
{
    watch_sweep(k, patience);
    struct error *unreported = &k->watch.unreported;
    if (!unreported->code)
        return status;
    if (!k->error.code) {
        k->error = *unreported;
        *unreported = (struct error){0};
    }
    error_clear(unreported);
    return status ? status : k->error.code;
}

void watch_free(kiln *k)
{
    struct watch *watch = &k->watch;
    for (size_t i = 0; i < BUFFER_COUNT(&watch->failed, cl_event); i++)
        clReleaseEvent(BUFFER_ITEMS(&watch->failed, cl_event)[i]);
    buffer_free(&watch->failed);
    buffer_free(&watch->pending);
    error_clear(&watch->unreported);
}

cl_int kiln_error_set_handler(kiln *k, kiln_error_function *handler, void *user_data)
{
    cl_int status = state_check(k);
    if (status)
        return status;
    watch_sweep(k, WATCH_GLANCE);
    k->watch.handler = handler;
    k->watch.handler_data = user_data;
    watch_decide(k);
    return CL_SUCCESS;
}
