/* Copies the answer to a clGet...Info query into the caller's memory. */
#include "layer/reply.h"

#include <string.h>

cl_int reply_with(struct reply reply, const void *answer, size_t size)
{
    if (reply.value && reply.capacity < size)
        return CL_INVALID_VALUE;
    if (reply.value && size)
        memcpy(reply.value, answer, size);
    if (reply.size)
        *reply.size = size;
    return CL_SUCCESS;
}
