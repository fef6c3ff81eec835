/* A number on the device that launches add digits to, so that its value tells their order. */
#ifndef TESTS_QUEUE_DIGITS_H
#define TESTS_QUEUE_DIGITS_H

#include "runtime/fixture.h"

#define WAIT_FAILED CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

struct digits {
    kiln *owner;
    cl_kernel append;
    cl_mem number;
};

struct digits digits_make(kiln *owner);
cl_int digits_append(struct digits digits, int digit, const kiln_when *when);
int digits_read(struct digits digits);

/* Replaces the fixture's kiln. */
void reopen(const kiln_options *options);

#endif
