/* Checks a list of events, and waits for it. Failures are reported under the name `operation`. */
#ifndef RUNTIME_QUEUE_WAIT_LIST_H
#define RUNTIME_QUEUE_WAIT_LIST_H

#include "runtime/state.h"

struct wait_list {
    const char *operation;
    const cl_event *events;
    size_t count;
    cl_command_queue queue; /* that is to wait, if any */

    /* Set by wait_list_check(). */
    const cl_event *present; /* a copy without the NULLs, until the kiln's next list */
    cl_uint present_count;
    bool is_pending; /* some event has not ended */
};

/* Fails if an event is invalid or has failed. Flushes the other queues that have to make progress
 * for the list to end. */
cl_int wait_list_check(kiln *k, struct wait_list *list);

/* The same, and waits on the host. */
cl_int wait_list_wait(kiln *k, struct wait_list *list);

#endif
