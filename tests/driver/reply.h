/* What every test driver needs: exporting a function, and answering a query. */
#ifndef TESTS_DRIVER_REPLY_H
#define TESTS_DRIVER_REPLY_H

#include <CL/cl.h>

#include <string.h>

#define EXPORT __attribute__((visibility("default")))

struct reply {
    size_t room;
    void *value;
    size_t *size;
};

static inline cl_int answer(struct reply reply, const void *value, size_t size)
{
    if (reply.value && reply.room < size)
        return CL_INVALID_VALUE;
    if (reply.value)
        memcpy(reply.value, value, size);
    if (reply.size)
        *reply.size = size;
    return CL_SUCCESS;
}

static inline cl_int answer_text(struct reply reply, const char *text)
{
    return answer(reply, text, strlen(text) + 1);
}

#endif
