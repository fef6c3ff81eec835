/* Random bytes, and looking into buffers whatever their access. */
#include "memory/bytes.h"

#include <stdlib.h>

unsigned char *random_bytes(uint64_t *seed, size_t size)
{
    unsigned char *bytes = scratch_keep(malloc(size));
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)random_below(seed, 256);
    return bytes;
}

const void *contents_of(cl_mem buffer, size_t size)
{
    void *contents = scratch_keep(malloc(size));
    cl_mem readable = kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.count = size));
    kiln_copy(k, readable, 0, buffer, 0, size, NULL);
    assert_fine(k);
    assert_int_equal(
        clEnqueueReadBuffer(kiln_queue(k), readable, CL_TRUE, 0, size, contents, 0, NULL, NULL), 0);
    kiln_release(k, readable);
    return contents;
}

cl_command_queue out_of_order_queue(void)
{
    cl_command_queue queue = clCreateCommandQueue(kiln_context(k), kiln_device(k),
                                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    assert_non_null(queue);
    return queue;
}
