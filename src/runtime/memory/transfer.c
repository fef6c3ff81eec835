/* Reading, writing, copying, filling and migrating buffers. */
#include "runtime/memory/transfer.h"

#include "runtime/memory/staging.h"

#define LARGEST_PATTERN 128

cl_int transfer_end(kiln *k, struct queue_command *command, const struct transfer *transfer)
{
    if (transfer->size == 0)
        return command_end_empty(k, command);
    if (staging_try(k, command, transfer))
        return kiln_status(k);
    if (transfer->direction == TO_HOST)
        return command_end(k, command,
                           clEnqueueReadBuffer(command->queue, transfer->buffer.handle,
                                               command->block, transfer->offset, transfer->size,
                                               transfer->host, COMMAND_EVENTS(command)),
                           "clEnqueueReadBuffer");
    return command_end(k, command,
                       clEnqueueWriteBuffer(command->queue, transfer->buffer.handle, command->block,
                                            transfer->offset, transfer->size, transfer->host,
                                            COMMAND_EVENTS(command)),
                       "clEnqueueWriteBuffer");
}

cl_int transfer_run(kiln *k, const char *operation, struct transfer *transfer,
                    const kiln_when *when)
{
    struct queue_command command = {
        .operation = operation, .bytes = transfer->size, .can_block = true};
    struct operand *buffer = &transfer->buffer;
    if (command_begin(k, &command, when) ||
        check_range(k, operation, buffer, transfer->offset, transfer->size) ||
        check_host_pointer(k, operation, buffer, transfer->host_type, transfer->host,
                           transfer->size) ||
        check_whole_scalars(k, operation, buffer, transfer->host_type, transfer->offset,
                            transfer->size) ||
        check_host_access(k, operation, buffer, transfer->direction))
        return kiln_status(k);
    return transfer_end(k, &command, transfer);
}

struct transfer transfer_describe(enum direction direction, cl_mem buffer, size_t offset,
                                  kiln_type host_type, const void *host, size_t size)
{
    return (struct transfer){
        direction, {.name = "the buffer", .handle = buffer}, offset, host_type, (char *)host, size};
}

cl_int kiln_read_typed(kiln *k, cl_mem buffer, kiln_type host_type, void *host, size_t size)
{
    struct transfer transfer = transfer_describe(TO_HOST, buffer, 0, host_type, host, size);
    return transfer_run(k, "kiln_read", &transfer, NULL);
}

cl_int kiln_write_typed(kiln *k, cl_mem buffer, kiln_type host_type, const void *host, size_t size)
{
    struct transfer transfer = transfer_describe(TO_DEVICE, buffer, 0, host_type, host, size);
    return transfer_run(k, "kiln_write", &transfer, NULL);
}

cl_int kiln_read_at_typed(kiln *k, cl_mem buffer, size_t offset, kiln_type host_type, void *host,
                          size_t size, const kiln_when *when)
{
    struct transfer transfer = transfer_describe(TO_HOST, buffer, offset, host_type, host, size);
    return transfer_run(k, "kiln_read_at", &transfer, when);
}

cl_int kiln_write_at_typed(kiln *k, cl_mem buffer, size_t offset, kiln_type host_type,
                           const void *host, size_t size, const kiln_when *when)
{
    struct transfer transfer = transfer_describe(TO_DEVICE, buffer, offset, host_type, host, size);
    return transfer_run(k, "kiln_write_at", &transfer, when);
}

cl_int transfer_end_copy(kiln *k, struct queue_command *command, cl_mem to, size_t to_offset,
                         cl_mem from, size_t from_offset)
{
    if (command->bytes == 0)
        return command_end_empty(k, command);
    cl_int status = clEnqueueCopyBuffer(command->queue, from, to, from_offset, to_offset,
                                        command->bytes, COMMAND_EVENTS(command));
    return command_end(k, command, status, "clEnqueueCopyBuffer");
}

cl_int kiln_copy(kiln *k, cl_mem to, size_t to_offset, cl_mem from, size_t from_offset, size_t size,
                 const kiln_when *when)
{
    struct queue_command command = {.operation = __func__, .bytes = size};
    struct operand source = {.name = "the source", .handle = from};
    struct operand destination = {.name = "the destination", .handle = to};
    if (command_begin(k, &command, when) || check_range(k, __func__, &source, from_offset, size) ||
        check_range(k, __func__, &destination, to_offset, size) ||
        check_copy_types(k, __func__, &destination, &source) ||
        check_whole_scalars(k, __func__, &source, destination.facts.type, from_offset, size) ||
        check_whole_scalars(k, __func__, &destination, source.facts.type, to_offset, size))
        return kiln_status(k);
    size_t first = source.facts.origin + from_offset, second = destination.facts.origin + to_offset;
    if (operand_root(&source) == operand_root(&destination) && first < second + size &&
        second < first + size)
        return state_fail(k, __func__, CL_MEM_COPY_OVERLAP,
                          "the %zu bytes at %zu and at %zu of one buffer overlap", size, first,
                          second);
    return transfer_end_copy(k, &command, to, to_offset, from, from_offset);
}

cl_int kiln_fill_typed(kiln *k, cl_mem buffer, size_t offset, kiln_type pattern_type,
                       const void *pattern, size_t pattern_size, size_t size, const kiln_when *when)
{
    struct queue_command command = {.operation = "kiln_fill", .bytes = size};
    struct operand target = {.name = "the buffer", .handle = buffer};
    if (command_begin(k, &command, when) ||
        check_range(k, command.operation, &target, offset, size) ||
        check_host_pointer(k, command.operation, &target, pattern_type, pattern, pattern_size))
        return kiln_status(k);
    if (pattern_size == 0 || pattern_size > LARGEST_PATTERN || pattern_size & (pattern_size - 1))
        return state_fail(k, command.operation, CL_INVALID_VALUE,
                          "the pattern has %zu bytes, which is no power of two up to %d",
                          pattern_size, LARGEST_PATTERN);
    if ((offset | size) % pattern_size)
        return state_fail(k, command.operation, CL_INVALID_VALUE,
                          "the offset %zu and the size %zu must be multiples of the pattern's %zu "
                          "bytes",
                          offset, size, pattern_size);
    if (size == 0)
        return command_end_empty(k, &command);
    cl_int status = clEnqueueFillBuffer(command.queue, buffer, pattern, pattern_size, offset, size,
                                        COMMAND_EVENTS(&command));
    return command_end(k, &command, status, "clEnqueueFillBuffer");
}

cl_int kiln_migrate(kiln *k, const cl_mem *objects, size_t count, cl_mem_migration_flags flags,
                    const kiln_when *when)
{
    struct queue_command command = {.operation = __func__};
    if (command_begin(k, &command, when))
        return kiln_status(k);
    if (flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST |
                                          CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return state_fail(k, __func__, CL_INVALID_VALUE, "the flags are no migration flags");
    if (count == 0)
        return command_end_empty(k, &command);
    for (size_t i = 0; i < count; i++) {
        if (!objects || !objects[i])
            return state_fail(k, __func__, CL_INVALID_MEM_OBJECT, "objects[%zu] is NULL", i);
        if (memory_check_available(k, __func__, "one of the objects", objects[i]))
            return kiln_status(k);
        command.bytes += memory_lookup(k, objects[i]).size;
    }
    cl_int status = clEnqueueMigrateMemObjects(command.queue, (cl_uint)count, objects, flags,
                                               COMMAND_EVENTS(&command));
    return command_end(k, &command, status, "clEnqueueMigrateMemObjects");
}
