/* The commands and callbacks whose end a kiln needs to see: for failures, the summary and the
 * trace. It polls them on its own thread, because PoCL 3.1 calls no callback for a failed event. */
#ifndef RUNTIME_QUEUE_WATCH_H
#define RUNTIME_QUEUE_WATCH_H

#include "base/error.h"

#include <kiln/event.h>

struct watched {
    cl_event event;
    struct callback *callback; /* either this, or the rest for a command */

    const char *operation;
    struct tally *tally;            /* NULL for a command that does no work */
    struct guarded_launch *guarded; /* to be checked at its end (kernel/bounds.h), or NULL */
    size_t bytes;
    double queued;     /* by clock_now(), just before the driver was called */
    bool is_async;     /* else the call itself reports a failure */
    bool is_gated;     /* its wait list had not ended */
    cl_event *awaited; /* that list and then NULL, if the driver hides failed waits */
};

struct watch {
    struct buffer pending; /* of struct watched, oldest first */
    size_t next_sweep;     /* when that many are pending */
    size_t gated_count;
    struct buffer failed;    /* of cl_event */
    struct error unreported; /* a failure for the next blocking call, in its final words */
    bool has_seen_failure;   /* since the last wait for all queues */
    kiln_error_function *handler;
    void *handler_data;
};

/* For the summary or the trace. */
bool watch_takes_times(const kiln *k);

/* Brings k->watches_all up to date. */
void watch_decide(kiln *k);

/* Makes sure that the next watch_add() succeeds. */
cl_int watch_reserve(kiln *k, const char *operation);

/* For `awaited`: a copy with references of its own, or NULL if there is no memory. */
cl_event *watch_copy_events(const cl_event *events, size_t count);

/* Takes a reference of its own to the event, and takes over `awaited`. */
void watch_add(kiln *k, const struct watched *watched);

/* Enters a complete command in the summary and the trace. Without an event, it has ended now. */
void watch_record(kiln *k, const struct watched *command);

enum watch_patience {
    WATCH_GLANCE, /* leave callbacks that are running */
    WATCH_WAIT,   /* wait for those */
    WATCH_CLOSE   /* and give up whatever has not ended */
};

/* Deals with everything that has ended. */
void watch_sweep(kiln *k, enum watch_patience patience);

/* As clFinish, after which the next sweep is sure to find the queue's commands ended. */
cl_int watch_finish_queue(const kiln *k, cl_command_queue queue);

/* Ends a blocking call whose own result is `status`: sweeps, and makes a failure that no handler
 * took stick. Returns the call's result. */
cl_int watch_settle(kiln *k, enum watch_patience patience, cl_int status);

void watch_free(kiln *k);

#endif
