/* The steps before and after every traced clEnqueue call. */
#include "layer/trace/enqueue.h"

#include "base/clock.h"
#include "layer/trace/recorder.h"

cl_event *enqueue_begin(struct enqueue *call, cl_command_queue queue, cl_event *event)
{
    *call = (struct enqueue){
        .queue = queue, .is_traced = recorder_queue(queue).is_traced, .slot = event};
    if (call->is_traced && !event)
        call->slot = &call->own_event;
    call->start = clock_now();
    return call->slot;
}

cl_int enqueue_end(const struct enqueue *call, cl_int status, struct traced_work work)
{
    cl_event event = call->is_traced && !status ? *call->slot : NULL;
    if (event && (call->own_event || !next.clRetainEvent(event))) {
        recorder_add_command(
            call->queue, event,
            &(struct trace_span){.category = work.is_kernel ? "kernel" : "transfer",
                                 .name = bytes_of(work.name),
                                 .start = call->start,
                                 .bytes = work.bytes});
        if (work.blocks)
            recorder_poll_event(event);
    }
    if (work.blocks)
        recorder_flush();
    return status;
}
