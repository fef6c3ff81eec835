/* Reading an event's execution status, and wording a failed one for a message. */
#ifndef RUNTIME_QUEUE_EVENT_STATUS_H
#define RUNTIME_QUEUE_EVENT_STATUS_H

#include <kiln/base.h>

/* CL_COMPLETE, positive while the event has yet to end, or negative. */
cl_int event_status(cl_event event);

/* "failed with status ...", for messages. */
struct failure_words {
    char text[128];
};
struct failure_words event_failure_words(cl_int status);

#endif
