/* The system's OpenCL loader, as the table of functions that this folder calls through. */
#ifndef COMPILE_NATIVE_LOADER_H
#define COMPILE_NATIVE_LOADER_H

#include "driver/query.h"

#include <CL/cl_icd.h>

extern const cl_icd_dispatch loader_dispatch;

/* Appends each device of each platform. A platform that fails is skipped. */
void loader_list_devices(device_ids *devices);

/* While this is set, Kiln's layer, if the process has it, passes this thread's calls through. */
void loader_stand_aside(bool aside);

#endif
