/* The result of a clGet...Info query, given as a driver would. */
#ifndef LAYER_REPLY_H
#define LAYER_REPLY_H

#include <CL/cl.h>

/* The query's last three arguments. */
struct reply {
    size_t capacity;
    void *value;
    size_t *size;
};

cl_int reply_with(struct reply reply, const void *answer, size_t size);

#endif
