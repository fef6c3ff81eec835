/* A kiln's commands on the trace. */
#include "runtime/queue/timeline.h"

#include "base/trace.h"
#include "runtime/owned.h"
#include "runtime/queue/queue.h"

#include <stdlib.h>

/* Viewers drop spans that overlap on one track, so an out-of-order queue gets further lanes. */
#define LANE_COUNT 16

struct track {
    struct track *next;
    cl_command_queue queue;
    bool is_out_of_order;
    int64_t offset; /* the host's clock less the device's, in nanoseconds */
    uint32_t lane_count;
    cl_ulong lane_ends[LANE_COUNT];
};

/* From the queue's address, so that kilns that share a queue agree. It is above all thread ids. */
static uint32_t lane_id(const struct track *track, uint32_t lane)
{
    return UINT32_C(1) << 30 | ((owned_hash(track->queue) >> 6) * LANE_COUNT + lane);
}

static struct track *find_track(kiln *k, cl_event event)
{
    cl_command_queue queue = NULL;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    struct track *track;
    LL_SEARCH_SCALAR(k->timeline.tracks, track, queue, queue);
    if (track || !(track = malloc(sizeof *track)))
        return track;
    cl_command_queue_properties properties = 0;
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    *track = (struct track){.queue = queue,
                            .is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                            .offset = INT64_MIN};
    LL_PREPEND(k->timeline.tracks, track);
    return track;
}

static void open_lane(kiln *k, struct track *track)
{
    const kiln_device_info *device = queue_device(k->context, track->queue);
    struct buffer name = {0};
    buffer_format(&name, "queue %p on %s", (void *)track->queue, device ? device->name : "?");
    if (track->lane_count)
        buffer_format(&name, ", lane %u", track->lane_count + 1);
    trace_name_track(&k->timeline.events, lane_id(track, track->lane_count), buffer_text(&name));
    buffer_free(&name);
    track->lane_count++;
}

static uint32_t choose_lane(kiln *k, struct track *track, struct timing timing)
{
    uint32_t lane = 0;
    while (track->is_out_of_order && lane < LANE_COUNT - 1 && track->lane_ends[lane] > timing.start)
        lane++;
    if (lane == track->lane_count)
        open_lane(k, track);
    track->lane_ends[lane] = timing.end;
    return lane;
}

static void place_on_queue(kiln *k, struct track *track, struct timing timing,
                           struct trace_span *span)
{
    /* The host read its clock before the driver stamped the command as queued, so each command
     * gives a lower bound of the offset, and the largest is the best. */
    int64_t offset = (int64_t)((uint64_t)(span->start * 1e9) - timing.queued);
    if (offset > track->offset)
        track->offset = offset;
    span->start = (double)(timing.start + (uint64_t)track->offset) * 1e-9;
    span->track = lane_id(track, choose_lane(k, track, timing));
}

void timeline_add(kiln *k, const struct watched *command, struct timing timing)
{
    const kiln_profile_row *row = &command->tally->row;
    struct trace_span span = {.category = row->is_kernel ? "kernel" : "transfer",
                              .name = bytes_of(row->name),
                              .start = command->queued,
                              .seconds = timing_seconds(timing),
                              .bytes = command->bytes};
    struct track *track = command->event ? find_track(k, command->event) : NULL;
    if (track)
        place_on_queue(k, track, timing, &span);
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
    struct track **link = &k->timeline.tracks;
    while (*link) {
        struct track *track = *link;
        if (queue && track->queue != queue) {
            link = &track->next;
        } else {
            *link = track->next;
            free(track);
        }
    }
}
