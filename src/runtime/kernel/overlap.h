/* Limits how many launches of one kernel run at once while its size changes.
 *
 * PoCL before 6.0 makes a record whenever a kernel runs over a wider grid than before. A launch
 * that ends gives back the newest record and not its own, so when launches overlap, a count goes
 * below zero and PoCL ends the process. The records belong to the process, and not to a context. */
#ifndef RUNTIME_KERNEL_OVERLAP_H
#define RUNTIME_KERNEL_OVERLAP_H

#include "runtime/queue/command.h"

/* Waits until the command may be enqueued. Unless the result is NULL, the command now asks for an
 * event, and overlap_end() must follow as soon as it is enqueued or refused. */
struct running_launch *overlap_begin(kiln *k, struct queue_command *command);
void overlap_end(kiln *k, struct running_launch *slot, const struct queue_command *command);

/* Frees the slots of a kiln that is closing. */
void overlap_forget(const kiln *k);

#endif
