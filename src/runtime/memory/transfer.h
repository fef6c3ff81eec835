/* Reads, writes and copies of one contiguous range of a buffer. */
#ifndef RUNTIME_MEMORY_TRANSFER_H
#define RUNTIME_MEMORY_TRANSFER_H

#include "runtime/memory/check.h"
#include "runtime/queue/command.h"

struct transfer transfer_describe(enum direction direction, cl_mem buffer, size_t offset,
                                  kiln_type host_type, const void *host, size_t size);

/* A whole read or write, with its checks. */
cl_int transfer_run(kiln *k, const char *operation, struct transfer *transfer,
                    const kiln_when *when);

/* These end a command that has begun and has passed its checks. Both move command->bytes. */
cl_int transfer_end(kiln *k, struct queue_command *command, const struct transfer *transfer);
cl_int transfer_end_copy(kiln *k, struct queue_command *command, cl_mem to, size_t to_offset,
                         cl_mem from, size_t from_offset);

#endif
