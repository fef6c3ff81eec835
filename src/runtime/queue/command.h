/* The steps before and after every clEnqueue call: its queue, wait list, event and blocking.
 *
 *   struct queue_command command = {.operation = __func__, .bytes = size, .can_block = true};
 *   if (command_begin(k, &command, when) || check_the_arguments(...))
 *       return kiln_status(k);
 *   cl_int status = clEnqueueReadBuffer(command.queue, buffer, command.block, 0, size, host,
 *                                       COMMAND_EVENTS(&command));
 *   return command_end(k, &command, status, "clEnqueueReadBuffer");
 *
 * Beginning acquires nothing, so a command may be abandoned before it is enqueued. */
#ifndef RUNTIME_QUEUE_COMMAND_H
#define RUNTIME_QUEUE_COMMAND_H

#include "runtime/state.h"

struct queue_command {
    /* Set by the caller. */
    const char *operation; /* a static string */
    const char *kernel;    /* its name, for a launch */
    size_t bytes;          /* moved, for a transfer */
    bool can_block;        /* the driver's function has a blocking flag */

    /* Set by command_begin(). */
    cl_command_queue queue;
    const kiln_device_info *device; /* the queue's */
    bool is_async;
    cl_bool block; /* for that flag */
    cl_uint after_count;
    const cl_event *after;
    cl_event *event_slot; /* &event, or NULL if nothing needs one */
    cl_event event;
    cl_event *callers_event;

    /* May be set before command_end(), on a kiln that monitors all commands. */
    struct completion_hook *on_end;

    /* Private to command.c. */
    cl_event replaced;
    bool awaits_events, is_monitored, only_orders;
    double queued;
};

/* The last three arguments of a clEnqueue function. */
#define COMMAND_EVENTS(command) (command)->after_count, (command)->after, (command)->event_slot

/* Includes state_check(). For a blocking command, it waits until the wait list has ended. */
cl_int command_begin(kiln *k, struct queue_command *command, const kiln_when *when);

/* For a command that failed before it could begin: clears the caller's event as command_begin()
 * would, and returns the failure. */
cl_int command_skip(kiln *k, const kiln_when *when);

/* `status` is what the driver's `function` returned. Waits if the command is blocking. A blocking
 * one that was done in several pieces may end with no event, and is then timed by the host. */
cl_int command_end(kiln *k, struct queue_command *command, cl_int status, const char *function);

/* Ends a command that has nothing to do, but whose wait list and event must still work. */
cl_int command_end_empty(kiln *k, struct queue_command *command);

#endif
