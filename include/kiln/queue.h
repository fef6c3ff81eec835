/* More queues than the first. One queue is active: commands go to it unless their kiln_when names
 * another, and kiln_queue() and kiln_device() answer for it. */
#ifndef KILN_QUEUE_H
#define KILN_QUEUE_H

#include <kiln/base.h>

typedef struct kiln_queue_options {
    size_t struct_size;
    cl_device_id device; /* one of the context's; by default, the active queue's */
    bool out_of_order;   /* only wait lists and barriers order its commands */
    bool profiling;      /* for kiln_event_seconds(); always on in a kiln that profiles or traces */
} kiln_queue_options;

#define KILN_QUEUE_OPTIONS(...) KILN_SIZED_(kiln_queue_options, __VA_ARGS__)

/* A new queue, which is not yet active. `options` may be NULL. A device from elsewhere is
 * CL_INVALID_DEVICE, and a property that the device lacks is CL_INVALID_QUEUE_PROPERTIES.
 *
 * kiln_release() waits for the queue's commands, unless a wait list is holding work back: then
 * that is left to kiln_wait(). Releasing the active queue activates the first one. */
KILN_API cl_command_queue kiln_queue_create(kiln *k, const kiln_queue_options *options);

/* Makes `queue` the active one, or the first queue for NULL, and returns the one that was active.
 * Work on the two is not ordered. A queue made elsewhere is retained and counts as the kiln's own
 * from then on. One of another context is CL_INVALID_COMMAND_QUEUE, and gives NULL. It works after
 * a failure, so that a queue can always be put back. */
KILN_API cl_command_queue kiln_queue_activate(kiln *k, cl_command_queue queue);

#endif
