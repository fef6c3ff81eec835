/* Installs the tracing wrappers. */
#include "layer/trace/trace.h"

#include "layer/trace/parts.h"
#include "layer/trace/recorder.h"

void trace_install(cl_icd_dispatch *table)
{
    if (!recorder_open())
        return;
    trace_wrap_queues(table);
    trace_wrap_events(table);
    trace_wrap_commands(table);
    trace_wrap_images(table);
}
