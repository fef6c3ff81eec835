/* Launches for which the driver may have to compile.
 *
 * PoCL compiles and links a kernel when it first runs it with a work-group size, on a thread of its
 * own and after the launch has returned. It ends the process if it cannot wait for its linker, or
 * if exit() destroys its compiler meanwhile. So until such a launch has begun to run, children's
 * statuses are kept (os/children.h) and exit() waits. Rusticl needs only the latter. */
#ifndef RUNTIME_QUEUE_FIRST_LAUNCH_H
#define RUNTIME_QUEUE_FIRST_LAUNCH_H

#include <kiln/base.h>

#include <stdbool.h>
#include <stdint.h>

/* Hashes of the launch shapes that a kiln has used. Losing one only costs a little time. */
struct launch_history {
    bool is_needed;      /* the driver compiles at launches */
    bool keeps_statuses; /* and runs its linker as a child process */
    uint32_t shapes[256];
};

/* The arguments of clEnqueueNDRangeKernel. */
struct enqueued_launch {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dimensions;
    const size_t *offset, *global, *local;
    cl_uint after_count;
    const cl_event *after;
    cl_event *event;
};

cl_int first_launch_enqueue(struct launch_history *history, const struct enqueued_launch *launch);

/* Every launch goes through this in place of clEnqueueNDRangeKernel. */
static inline cl_int launch_enqueue(struct launch_history *history, cl_command_queue queue,
                                    cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                    const size_t *global, const size_t *local, cl_uint after_count,
                                    const cl_event *after, cl_event *event)
{
    if (history->is_needed)
        return first_launch_enqueue(history, &(struct enqueued_launch){queue, kernel, dimensions,
                                                                       offset, global, local,
                                                                       after_count, after, event});
    return clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, after_count,
                                  after, event);
}

/* Call this for each new kernel, which may reuse the address of a destroyed one. */
void first_launch_forget_shapes(struct launch_history *history);

/* Stops tracking the launches that have begun, and all that were made with `closing`, which may be
 * NULL. */
void first_launch_collect(const struct launch_history *closing);

/* Call with 1 before a background build and -1 after it, so that exit() waits for it too. */
void first_launch_count_build(int change);

#endif
