/* Callbacks that run exactly once, and never after their kiln has closed. */
#ifndef RUNTIME_QUEUE_CALLBACK_H
#define RUNTIME_QUEUE_CALLBACK_H

#include <kiln/event.h>

struct callback;

/* Asks the driver to call `function` when the event ends. After a success, `*registered` must go to
 * callback_end().  */
cl_int callback_register(cl_event event, kiln_event_function *function, void *user_data,
                         struct callback **registered);

/* Runs the callback unless the driver has, and frees it. If it is running on another thread and
 * `waits` is false, does neither and returns false. */
bool callback_end(struct callback *callback, bool waits);

#endif
