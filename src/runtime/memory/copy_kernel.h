/* Copying a rectangle with a kernel, where that beats the driver's own call. */
#ifndef RUNTIME_MEMORY_COPY_KERNEL_H
#define RUNTIME_MEMORY_COPY_KERNEL_H

#include "runtime/memory/geometry.h"
#include "runtime/queue/command.h"

/* Returns true if the kernel was enqueued as the command, which the caller then ends. Otherwise
 * nothing has happened, and nothing has failed. */
bool copy_kernel_try(kiln *k, struct queue_command *command, const struct geometry *geometry,
                     const struct operand *to, const struct operand *from);

#endif
