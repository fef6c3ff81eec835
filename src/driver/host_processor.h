/* The processor that a CPU device's code is compiled for. A virtual machine may hide some of a
 * model's instructions, so its name is not enough. */
#ifndef DRIVER_HOST_PROCESSOR_H
#define DRIVER_HOST_PROCESSOR_H

#include "base/buffer.h"

/* Appends its model, where the system tells that, and the instruction sets that can be used. */
void host_processor_describe(struct buffer *text);

#endif
