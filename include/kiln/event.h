/* Events, and failures that come after a call has returned. Events made elsewhere on the same
 * context are accepted wherever the kiln's own are. */
#ifndef KILN_EVENT_H
#define KILN_EVENT_H

#include <kiln/when.h>

/* Waits for events. A NULL among them is passed over. If one has failed, the result is
 * CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST and the message has its index and status. One of
 * another context is CL_INVALID_CONTEXT. Every wait list fails in the same ways. */
KILN_API cl_int kiln_events_wait(kiln *k, const cl_event *events, size_t count);
KILN_API cl_int kiln_event_wait(kiln *k, cl_event event);

/* Whether an event is complete or NULL, without waiting. Its queue is flushed, so that asking again
 * and again comes to an end. It is also true after any failure, which sticks as for a wait. */
KILN_API bool kiln_event_is_done(kiln *k, cl_event event);

/* Waits for a command, and returns how long the device took for it. The result is negative on
 * failure: NULL is CL_INVALID_EVENT, and a queue without profiling is
 * CL_PROFILING_INFO_NOT_AVAILABLE. */
KILN_API double kiln_event_seconds(kiln *k, cl_event event);

/* Commands that end when their wait list has, or all earlier commands of the queue if the list has
 * no event. A barrier also holds later commands back. They fail as any command does. */
KILN_API cl_int kiln_marker(kiln *k, const kiln_when *when);
KILN_API cl_int kiln_barrier(kiln *k, const kiln_when *when);

/* Passes the caller's reference to an event that was made elsewhere, such as by another library, to
 * the kiln, and returns it. NULL gives NULL. On failure the reference is released. One that the
 * kiln owns already is CL_INVALID_EVENT. */
KILN_API cl_event kiln_event_adopt(kiln *k, cl_event event);

/* An event that the host ends. If it is still open when it is released or the kiln closes, it
 * fails, and so does what waits for it. Another thread may end it with clSetUserEventStatus. */
KILN_API cl_event kiln_user_event(kiln *k);

/* End a user event; `status` must be negative. Both work after a failure. An event that has ended
 * already is CL_INVALID_OPERATION, and any but a user event is CL_INVALID_EVENT. */
KILN_API cl_int kiln_event_complete(kiln *k, cl_event event);
KILN_API cl_int kiln_event_fail(kiln *k, cl_event event, cl_int status);

/* `status` is CL_COMPLETE, negative if the event failed, or positive if the kiln closes first. */
typedef void kiln_event_function(cl_event event, cl_int status, void *user_data);

/* Has `function` called exactly once, unless this call fails. It runs when the event ends, on a
 * thread of the driver or inside a call on this kiln, so it must not use the kiln or wait for
 * commands. If the event has ended, the function has returned by the time that kiln_wait() does.
 * None runs after kiln_close(). The event may be released meanwhile. */
KILN_API cl_int kiln_event_notify(kiln *k, cl_event event, kiln_event_function *function,
                                  void *user_data);

/* Made by Kiln only, and valid during the handler's call; later releases add fields at the end. */
typedef struct kiln_failure {
    const char *operation; /* such as "kiln_run" */
    const char *kernel;    /* its name; "" unless the command is a launch */
    cl_event event;
    cl_int status; /* the event's */
    const char *message;
} kiln_failure;

typedef void kiln_error_function(const kiln_failure *failure, void *user_data);

/* Sends the failures of asynchronous commands that are queued from now on to `handler`; they then
 * do not stick. The handler runs on the kiln's own thread, inside a later call on the kiln, at the
 * latest the next that blocks, and must not use the kiln. Each command then costs an event. NULL
 * removes the handler. */
KILN_API cl_int kiln_error_set_handler(kiln *k, kiln_error_function *handler, void *user_data);

#endif
