/* A track is a queue's row in a trace. This puts commands on it, with their times converted from
 * the device's clock to the host's. */
#ifndef COMPILE_NATIVE_TRACK_H
#define COMPILE_NATIVE_TRACK_H

#include "trace/trace.h"

#include <CL/cl_icd.h>

/* In nanoseconds, by the device's clock. */
struct timing {
    bool is_known;
    cl_ulong queued, start, end;
};

struct timing timing_read(const cl_icd_dispatch *cl, cl_event event);

static inline double timing_seconds(struct timing timing)
{
    return timing.end > timing.start ? (double)(timing.end - timing.start) * 1e-9 : 0;
}

/* Viewers drop spans that overlap on one track, so an out-of-order queue gets further lanes. */
#define TRACK_LANE_COUNT 16

/* It owns nothing, and holds no reference to the queue. */
struct track {
    cl_command_queue queue;
    char device_name[128];
    bool is_out_of_order;
    int64_t offset; /* the host's clock less the device's, in nanoseconds */
    uint32_t lane_count;
    cl_ulong lane_ends[TRACK_LANE_COUNT];
};

struct track track_of(const cl_icd_dispatch *cl, cl_command_queue queue);

/* Sets the span's track and times, and names new lanes in `events`. The span comes with the host's
 * time just before the command was enqueued as its start. This calls no OpenCL function. */
void track_place(struct track *track, struct timing timing, struct trace_span *span,
                 struct buffer *events);

#endif
