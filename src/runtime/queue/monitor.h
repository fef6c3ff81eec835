/* The event monitor holds the events of a kiln's queued commands and callbacks until they end. It
 * then reports failures and feeds the profile and the trace. It polls from the kiln's calls and has
 * no thread of its own; callbacks will not do, as PoCL 3.1 calls none for a failed event. */
#ifndef RUNTIME_QUEUE_MONITOR_H
#define RUNTIME_QUEUE_MONITOR_H

#include "runtime/state.h"

/* Whether commands are timed, for the profile or the trace. */
bool monitor_needs_timing(const kiln *k);

/* Brings k->monitors_all up to date. */
void monitor_update(kiln *k);

/* Makes sure that the next monitor_add() succeeds. */
cl_int monitor_reserve(kiln *k, const char *operation);

/* For `awaited`: a copy with references of its own, or NULL if there is no memory. */
cl_event *monitor_copy_events(const cl_event *events, size_t count);

/* Takes a reference of its own to the event, and takes over `awaited`. */
void monitor_add(kiln *k, const struct monitored_event *monitored);

/* Adds a complete command to the profile and the trace. One without an event is taken to end
 * now. */
void monitor_record(kiln *k, const struct monitored_event *command);

enum monitor_mode {
    MONITOR_POLL, /* skip callbacks that are running on another thread */
    MONITOR_WAIT, /* wait for those callbacks */
    MONITOR_CLOSE /* wait for them, and give up on events that have not ended */
};

/* Deals with every event that has ended. */
void monitor_collect(kiln *k, enum monitor_mode mode);

/* As clFinish, but the next monitor_collect() is sure to find the queue's commands ended. */
cl_int monitor_finish_queue(const kiln *k, cl_command_queue queue);

/* Ends a blocking call whose own result is `status`. Collects the ended events, and makes any
 * failure that no handler took the kiln's error. Returns the call's result. */
cl_int monitor_end_blocking_call(kiln *k, enum monitor_mode mode, cl_int status);

void monitor_free(kiln *k);

#endif
