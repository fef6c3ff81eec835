/* When a command runs, and whether the caller waits for it. */
#ifndef KILN_WHEN_H
#define KILN_WHEN_H

#include <kiln/base.h>

/* The last parameter of every command; kiln_run_when() has it second. NULL means: on the active
 * queue, and return when it is done. A blocking call fails if the command does, or if an event that
 * it waits for has failed. An asynchronous one fails if such an event has failed already, and uses
 * its host memory until the command is done. */
typedef struct kiln_when {
    size_t struct_size;
    bool async;
    const cl_event *after; /* the command starts when these are complete; NULLs are passed over */
    size_t after_count;

    /* Either receives the command's event, which the kiln owns, and may point into `after`.
     * `replace` is for loops, where events would add up until the kiln closes: it holds NULL or an
     * event of this kiln, which is released when the new one takes its place. Any other is
     * CL_INVALID_EVENT, and setting both is CL_INVALID_VALUE. If the call fails, `event` becomes
     * NULL and `replace` keeps what it held. */
    cl_event *event;
    cl_event *replace;

    /* In place of the active one. One of another context is CL_INVALID_COMMAND_QUEUE. One that is
     * not the kiln's is only borrowed, so kiln_wait() and kiln_close() do not wait for it. */
    cl_command_queue queue;
} kiln_when;

/* kiln_copy(..., KILN_ASYNC(KILN_AFTER(written), .event = &copied)) */
#define KILN_ASYNC(...) KILN_SIZED_(kiln_when, .async = true, __VA_ARGS__)
#define KILN_BLOCKING(...) KILN_SIZED_(kiln_when, __VA_ARGS__)
#define KILN_AFTER(...)                                                                            \
    .after = KILN_LIST_(cl_event, __VA_ARGS__), .after_count = KILN_LENGTH_(cl_event, __VA_ARGS__)

#endif
