/* Large transfers with pageable memory, through pinned memory and on several threads. */
#ifndef RUNTIME_MEMORY_STAGING_H
#define RUNTIME_MEMORY_STAGING_H

#include "runtime/memory/check.h"
#include "runtime/queue/command.h"

/* Returns false if the command is left to the driver. Otherwise it has ended, and any failure is on
 * the kiln. */
bool staging_try(kiln *k, struct queue_command *command, const struct transfer *transfer);

#endif
