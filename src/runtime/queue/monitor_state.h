/* The event monitor's data. It is separate from monitor.h because struct kiln contains it, while
 * the monitor's functions need struct kiln. */
#ifndef RUNTIME_QUEUE_MONITOR_STATE_H
#define RUNTIME_QUEUE_MONITOR_STATE_H

#include "base/array.h"
#include "base/error.h"

#include <kiln/event.h>

/* Work to do once a command has ended with `status`, or has been given up. It must free itself. */
struct completion_hook {
    void (*run)(kiln *k, struct completion_hook *hook, cl_int status);
};

/* A command or a callback whose event has not yet been seen to end. */
struct monitored_event {
    cl_event event;
    struct callback *callback; /* if this is NULL it is a command, and the fields below apply */

    const char *operation;
    struct profile_entry *entry;    /* NULL for a command that does no work */
    struct completion_hook *on_end; /* or NULL */
    size_t bytes;
    double queued;      /* by clock_now(), just before the driver was called */
    bool is_async;      /* else the call itself reports a failure */
    bool awaits_events; /* its wait list had not ended */
    cl_event *awaited;  /* that list and then NULL, if the driver hides failed waits */
};

struct event_monitor {
    ARRAY(struct monitored_event) pending; /* oldest first */
    size_t next_collection;                /* collect when this many are pending */
    size_t awaiting_count;
    ARRAY(cl_event) failed;  /* released only when the kiln closes */
    struct error unreported; /* a failure that the next blocking call will report */
    bool has_seen_failure;   /* since the last wait for all queues */
    kiln_error_function *handler;
    void *handler_data;
};

#endif
