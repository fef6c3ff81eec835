/* Checking the access flags that buffers, images and shared virtual memory take. */
#ifndef RUNTIME_MEMORY_FLAGS_H
#define RUNTIME_MEMORY_FLAGS_H

#include "runtime/state.h"

/* Both replace zero with reading and writing. */
cl_int flags_check_kernel_access(kiln *k, const char *operation, cl_mem_flags *access);
cl_int flags_check_map_access(kiln *k, const char *operation, cl_map_flags *access);

#endif
