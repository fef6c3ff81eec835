/* The commands and callbacks whose end a kiln needs to see: for failures, the summary and the
 * trace. It polls them on its own thread, because PoCL 3.1 calls no callback for a failed event. */
#ifndef RUNTIME_QUEUE_MONITOR_H
#define RUNTIME_QUEUE_MONITOR_H

#include "runtime/state.h"

/* For the summary or the trace. */
bool monitor_needs_timing(const kiln *k);

/* Brings k->monitors_all up to date. */
void monitor_update(kiln *k);

/* Makes sure that the next monitor_add() succeeds. */
cl_int monitor_reserve(kiln *k, const char *operation);

/* For `awaited`: a copy with references of its own, or NULL if there is no memory. */
cl_event *monitor_copy_events(const cl_event *events, size_t count);

/* Takes a reference of its own to the event, and takes over `awaited`. */
void monitor_add(kiln *k, const struct monitored_event *monitored);

/* Enters a complete command in the summary and the trace. Without an event, it has ended now. */
void monitor_record(kiln *k, const struct monitored_event *command);

enum monitor_mode {
    MONITOR_POLL, /* leave callbacks that are running */
    MONITOR_WAIT, /* wait for those */
    MONITOR_CLOSE /* and give up whatever has not ended */
};

/* Deals with everything that has ended. */
void monitor_collect(kiln *k, enum monitor_mode mode);

/* As clFinish, after which the next sweep is sure to find the queue's commands ended. */
cl_int monitor_finish_queue(const kiln *k, cl_command_queue queue);

/* Ends a blocking call whose own result is `status`: sweeps, and makes a failure that no handler
 * took stick. Returns the call's result. */
cl_int monitor_end_blocking_call(kiln *k, enum monitor_mode mode, cl_int status);

void monitor_free(kiln *k);

#endif
