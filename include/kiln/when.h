/* When a command runs, and whether the caller waits for it. */
#ifndef KILN_WHEN_H
#define KILN_WHEN_H

#include <kiln/base.h>

/* The last parameter of every transfer, copy and launch. NULL means: on the active queue, and
 * return when it is done. A blocking call fails if the command does, or if an event that it waits
 * for has failed. An asynchronous one fails if such an event has failed already, and uses its host
 * memory until the command is done. Release events in a long loop, or they add up until the kiln
 * closes. `event` may point into `after`. */
typedef struct kiln_when {
    size_t size;
    bool async;
    const cl_event *after; /* the command starts when these are complete */
    size_t after_count;
    cl_event *event;        /* receives the command's event, which the kiln owns; NULL on failure */
    cl_command_queue queue; /* of the same context, in place of the active one */
} kiln_when;

/* kiln_copy(..., KILN_ASYNC(KILN_AFTER(written), .event = &copied)) */
#define KILN_ASYNC(...) KILN_SIZED_(kiln_when, .async = true, __VA_ARGS__)
#define KILN_BLOCKING(...) KILN_SIZED_(kiln_when, __VA_ARGS__)
#define KILN_AFTER(...)                                                                            \
    .after = KILN_LIST_(cl_event, __VA_ARGS__), .after_count = KILN_LENGTH_(cl_event, __VA_ARGS__)

#endif
