/* The steps before and after every traced clEnqueue call:
 *
 *   struct enqueue call;
 *   cl_int status = next.clEnqueueReadBuffer(queue, ..., WAITS(&call));
 *   return enqueue_end(&call, status, (struct traced_work){.name = "clEnqueueReadBuffer", .bytes =
 * size});
 */
#ifndef LAYER_TRACE_ENQUEUE_H
#define LAYER_TRACE_ENQUEUE_H

#include "layer/layer.h"

/* The last three parameters of a clEnqueue function, and the arguments that pass them on. */
#define WAIT_PARAMETERS cl_uint after_count, const cl_event *after, cl_event *event
#define WAITS(call) after_count, after, enqueue_begin(call, queue, event)

struct enqueue {
    cl_command_queue queue;
    bool is_traced;
    double start;
    cl_event *slot;
    cl_event own_event; /* used if the application asks for no event */
};

struct traced_work {
    const char *name;
    size_t bytes;
    cl_bool blocks;
    bool is_kernel;
};

/* Returns where the driver is to put the event. */
cl_event *enqueue_begin(struct enqueue *call, cl_command_queue queue, cl_event *event);

/* Returns `status`. */
cl_int enqueue_end(const struct enqueue *call, cl_int status, struct traced_work work);

#endif
