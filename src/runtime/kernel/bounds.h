/* KILN_CHECK=bounds: guard zones that show when a kernel writes outside a buffer.
 *
 * The kernel runs on copies of the buffers that it may write. Each copy lies between two zones that
 * are filled with a canary pattern. Afterwards the contents are copied back, and the zones are read
 * and compared. The buffers themselves stay as they were made, so views, vectors and other
 * libraries' buffers are checked alike. */
#ifndef RUNTIME_KERNEL_BOUNDS_H
#define RUNTIME_KERNEL_BOUNDS_H

#include "runtime/kernel/kernel.h"
#include "runtime/queue/command.h"

/* For a launch whose arguments are set. Queues the copies, passes them to the kernel, and makes the
 * command wait for them. If it sets command->on_end, bounds_end() must follow the launch. */
cl_int bounds_begin(kiln *k, struct queue_command *command, const struct kernel_launch *launch);

/* Queues the copy back, and waits for it unless the launch may be waiting for an event. The caller
 * must then end the command, unless this returns a failure. */
cl_int bounds_end(kiln *k, struct queue_command *command, const struct kernel_launch *launch);

#endif
