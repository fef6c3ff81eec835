/* A kiln's commands on the trace. */
#include "runtime/queue/timeline.h"

#include "compile/native/loader.h"

#include <stdlib.h>

struct queue_track {
    struct queue_track *next;
    struct track track;
};

/* Querying a queue while the layer stands aside tells the layer to stop tracing it. */
void timeline_claim(const kiln *k, cl_command_queue queue)
{
    if (!k->settings.trace[0])
        return;
    cl_command_queue_properties properties;
    loader_stand_aside(true);
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    loader_stand_aside(false);
}

static struct track *find_track(kiln *k, cl_event event)
{
    cl_command_queue queue = NULL;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    struct queue_track *known;
    LL_SEARCH_SCALAR(k->timeline.tracks, known, track.queue, queue);
    if (!known && (known = malloc(sizeof *known))) {
        known->track = track_of(&loader_dispatch, queue);
        LL_PREPEND(k->timeline.tracks, known);
    }
    return known ? &known->track : NULL;
}

void timeline_add(kiln *k, const struct monitored_event *command, struct timing timing)
{
    const kiln_profile_row *row = &command->entry->row;
    struct trace_span span = {.category = row->is_kernel ? "kernel" : "transfer",
                              .name = bytes_of(row->name),
                              .start = command->queued,
                              .seconds = timing_seconds(timing),
                              .bytes = command->bytes};
    struct track *track = command->event ? find_track(k, command->event) : NULL;
    if (track)
        track_place(track, timing, &span, &k->timeline.events);
    else
        span.track = trace_thread_track(&k->timeline.events);
    trace_add_span(&k->timeline.events, &span);
}

void timeline_flush(kiln *k)
{
    struct buffer *events = &k->timeline.events;
    if (events->size || events->failed)
        trace_append_or_warn(k->settings.trace, events, &k->settings.log);
}

void timeline_forget(kiln *k, cl_command_queue queue)
{
    struct queue_track **link = &k->timeline.tracks;
    while (*link) {
        struct queue_track *known = *link;
        if (queue && known->track.queue != queue) {
            link = &known->next;
        } else {
            *link = known->next;
            free(known);
        }
    }
}
