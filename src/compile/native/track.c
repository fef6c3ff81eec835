/* A queue's commands on a trace. */
#include "compile/native/track.h"

#include "driver/query.h"

#include <stdio.h>

static bool read_time(const cl_icd_dispatch *cl, cl_event event, cl_profiling_info name,
                      cl_ulong *time)
{
    return cl->clGetEventProfilingInfo(event, name, sizeof *time, time, NULL) == CL_SUCCESS;
}

struct timing timing_read(const cl_icd_dispatch *cl, cl_event event)
{
    struct timing timing = {0};
    timing.is_known = read_time(cl, event, CL_PROFILING_COMMAND_QUEUED, &timing.queued) &&
                      read_time(cl, event, CL_PROFILING_COMMAND_START, &timing.start) &&
                      read_time(cl, event, CL_PROFILING_COMMAND_END, &timing.end);
    return timing;
}

struct track track_of(const cl_icd_dispatch *cl, cl_command_queue queue)
{
    cl_command_queue_properties properties = 0;
    cl->clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    struct track track = {.queue = queue,
                          .is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                          .offset = INT64_MIN};
    cl_device_id device = NULL;
    struct buffer name = {0};
    if (!cl->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL))
        query_device_text(cl, device, CL_DEVICE_NAME, &name);
    snprintf(track.device_name, sizeof track.device_name, "%s", name.size ? name.data : "?");
    buffer_free(&name);
    return track;
}

/* From the queue's address, so that all who share a queue agree. It is above all thread ids. */
static uint32_t lane_id(const struct track *track, uint32_t lane)
{
    uint32_t hash = (uint32_t)((uintptr_t)track->queue * UINT64_C(0x9e3779b97f4a7c15) >> 38);
    return UINT32_C(1) << 30 | (hash * TRACK_LANE_COUNT + lane);
}

static void open_lane(struct track *track, struct buffer *events)
{
    struct buffer name = {0};
    buffer_format(&name, "queue %p on %s", (void *)track->queue, track->device_name);
    if (track->lane_count)
        buffer_format(&name, ", lane %u", track->lane_count + 1);
    trace_name_track(events, lane_id(track, track->lane_count), buffer_text(&name));
    buffer_free(&name);
    track->lane_count++;
}

static uint32_t choose_lane(struct track *track, struct timing timing, struct buffer *events)
{
    uint32_t lane = 0;
    while (track->is_out_of_order && lane < TRACK_LANE_COUNT - 1 &&
           track->lane_ends[lane] > timing.start)
        lane++;
    if (lane == track->lane_count)
        open_lane(track, events);
    track->lane_ends[lane] = timing.end;
    return lane;
}

void track_place(struct track *track, struct timing timing, struct trace_span *span,
                 struct buffer *events)
{
    /* The host read its clock before the driver stamped the command as queued, so each command
     * gives a lower bound of the offset, and the largest is the best. */
    int64_t offset = (int64_t)((uint64_t)(span->start * 1e9) - timing.queued);
    if (offset > track->offset)
        track->offset = offset;
    span->start = (double)(timing.start + (uint64_t)track->offset) * 1e-9;
    span->seconds = timing_seconds(timing);
    span->track = lane_id(track, choose_lane(track, timing, events));
}
