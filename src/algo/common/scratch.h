/* Device memory that an algorithm keeps from call to call, and replaces when it needs more. */
#ifndef ALGO_COMMON_SCRATCH_H
#define ALGO_COMMON_SCRATCH_H

#include <kiln/kiln.h>

struct scratch {
    cl_mem buffer;
    size_t size;
};

/* Returns a buffer of at least `size` bytes, or NULL on failure. Growing loses the contents. The
 * buffer is released with `owner`, one of the kiln's objects. */
cl_mem scratch_reserve(kiln *k, void *owner, struct scratch *scratch, size_t size);

#endif
