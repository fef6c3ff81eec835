/* An event's execution status. */
#include "runtime/queue/event_status.h"

#include "base/error.h"

#include <stdio.h>

cl_int event_status(cl_event event)
{
    cl_int status = CL_INVALID_EVENT;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

struct failure_words event_failure_words(cl_int status)
{
    struct failure_words words;
    /* PoCL 3.1 gives -1 for every failure, and the name of that code would mislead. */
    bool has_name = status != -1;
    snprintf(words.text, sizeof words.text, "failed with status %d%s%s", status,
             has_name ? ", " : "", has_name ? error_code_name(status) : "");
    return words;
}
