/* Rectangles through the driver's own calls, including those that a driver gets wrong. */
#ifndef RUNTIME_MEMORY_DRIVER_RECTANGLE_H
#define RUNTIME_MEMORY_DRIVER_RECTANGLE_H

#include "runtime/memory/geometry.h"
#include "runtime/memory/transfer.h"

/* Both end a command that has begun and has passed its checks. */
cl_int driver_rectangle_copy(kiln *k, struct queue_command *command,
                             const struct geometry *geometry, const struct operand *to,
                             const struct operand *from);
cl_int driver_rectangle_transfer(kiln *k, struct queue_command *command,
                                 const struct geometry *geometry, const struct transfer *transfer);

#endif
