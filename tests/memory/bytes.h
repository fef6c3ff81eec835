/* Random bytes, and looking into buffers whatever their access. */
#ifndef TESTS_MEMORY_BYTES_H
#define TESTS_MEMORY_BYTES_H

#include "runtime/fixture.h"

/* A multiple of every device's alignment for sub-buffers. */
#define ALIGNED ((size_t)1024)

/* Valid until the test ends. */
unsigned char *random_bytes(uint64_t *seed, size_t size);

#define assert_holds(buffer, expected, size)                                                       \
    assert_memory_equal(contents_of((buffer), (size)), (expected), (size))
const void *contents_of(cl_mem buffer, size_t size);

/* The caller releases it. */
cl_command_queue out_of_order_queue(void);

#endif
