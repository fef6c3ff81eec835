/* Chooses how a transfer is done: by the driver, through staging threads, or by a copy kernel. */
#ifndef RUNTIME_MEMORY_ROUTE_H
#define RUNTIME_MEMORY_ROUTE_H

#include "runtime/memory/geometry.h"
#include "runtime/queue/command.h"

#define MOST_STAGING_THREADS 8
#define LARGEST_PIECE ((size_t)2 << 20)

struct staging_plan {
    size_t threads; /* zero leaves the transfer to the driver */
    size_t piece_size;
};

struct staging_plan route_plan_staging(const kiln *k, const struct queue_command *command);

/* `unit` is the bytes that the kernel could move at a time. */
bool route_wants_kernel(const kiln *k, const struct queue_command *command,
                        const struct geometry *geometry, size_t unit);

#endif
