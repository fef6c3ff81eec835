/* A kiln's queues: the first, which it opens with, and those that are created or activated
 * later. */
#ifndef RUNTIME_QUEUE_QUEUE_H
#define RUNTIME_QUEUE_QUEUE_H

#include "runtime/state.h"

/* Makes the first queue, on the best device, unless there is one to adopt. */
cl_int queue_open_first(kiln *k, cl_command_queue adopted, struct error *error);

/* NULL unless the queue is one of the context's. For a sub-device that the context does not list,
 * it is the device that this is a part of. */
const kiln_device_info *queue_device(const struct context *context, cl_command_queue queue);

/* The same, but NULL makes `operation` fail. */
const kiln_device_info *queue_check(kiln *k, const char *operation, cl_command_queue queue);

/* kiln_wait(), in the name of `operation`. It returns only a failure of its own. */
cl_int queue_wait_all(kiln *k, const char *operation);

/* The two steps of closing. queue_drain() ends all work, and queue_close() comes after the kiln's
 * handles are destroyed. Both accept a kiln that failed to open. */
void queue_drain(kiln *k);
void queue_close(kiln *k);

#endif
