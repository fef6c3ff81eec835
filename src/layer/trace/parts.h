/* How trace_install() reaches the files that wrap OpenCL functions for tracing. */
#ifndef LAYER_TRACE_PARTS_H
#define LAYER_TRACE_PARTS_H

#include <CL/cl_icd.h>

void trace_wrap_queues(cl_icd_dispatch *table);
void trace_wrap_events(cl_icd_dispatch *table);
void trace_wrap_commands(cl_icd_dispatch *table);
void trace_wrap_images(cl_icd_dispatch *table);

#endif
