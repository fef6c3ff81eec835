/* Making buffers, on behalf of any operation. */
#ifndef RUNTIME_MEMORY_BUFFER_H
#define RUNTIME_MEMORY_BUFFER_H

#include "runtime/state.h"

/* Takes the element size as it is: KILN_UNTYPED needs one. */
cl_mem device_buffer_create(kiln *k, const char *operation, const kiln_buffer_options *options);

/* Returns when it is done, so that the range is ready for any queue. */
cl_int device_buffer_zero(kiln *k, const char *operation, cl_mem buffer, size_t offset,
                          size_t size);

#endif
