/* Tracing for applications that do not use libkiln: the layer records their commands. */
#ifndef LAYER_TRACE_TRACE_H
#define LAYER_TRACE_TRACE_H

#include <CL/cl_icd.h>

/* Wraps the table's queue, event and enqueue functions. If the trace cannot be written, it warns
 * and leaves the table alone. */
void trace_install(cl_icd_dispatch *table);

#endif
