/* Making buffers, on behalf of any operation. */
#ifndef RUNTIME_MEMORY_BUFFER_H
#define RUNTIME_MEMORY_BUFFER_H

#include "runtime/state.h"

/* Unlike kiln_buffer_create(), this has no default element size for KILN_UNTYPED. */
cl_mem device_buffer_create(kiln *k, const char *operation, const kiln_buffer_options *options);

/* Fills a range with zeros and waits, so that it is ready for any queue. */
cl_int device_buffer_zero(kiln *k, const char *operation, cl_mem buffer, size_t offset,
                          size_t size);

#endif
