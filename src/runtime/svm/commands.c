/* Mapping, copying and filling shared virtual memory, and declaring it to kernels. */
#include "runtime/memory/flags.h"
#include "runtime/queue/command.h"
#include "runtime/svm/allocation.h"

#define LONGEST_PATTERN sizeof(cl_long16)

static cl_int begin(kiln *k, struct queue_command *command, size_t element_size, size_t count,
                    const kiln_when *when)
{
    if (command_begin(k, command, when) ||
        allocation_require(k, command->operation, command->device,
                           CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
        return kiln_status(k);
    if (__builtin_mul_overflow(element_size, count, &command->bytes) ||
        command->bytes > PTRDIFF_MAX)
        return state_fail(k, command->operation, CL_INVALID_VALUE,
                          "the size of %zu elements of %zu bytes overflows", count, element_size);
    return CL_SUCCESS;
}

static cl_int check_range(kiln *k, const struct queue_command *command, const char *role,
                          const void *pointer, struct allocation_position *position)
{
    if (allocation_use(k, command->operation, pointer, command->queue, position))
        return kiln_status(k);
    if (!pointer)
        return state_fail(k, command->operation, CL_INVALID_VALUE, "the %s is NULL", role);
    if (position->is_known && position->offset + command->bytes > position->size)
        return state_fail(k, command->operation, CL_INVALID_VALUE,
                          "the %s is at byte %zu of an allocation of %zu, so %zu bytes do not fit",
                          role, position->offset, position->size, command->bytes);
    return CL_SUCCESS;
}

/* Also requires memory from kiln_svm_alloc(), since drivers accept any address and write there. */
static cl_int check_own_range(kiln *k, const struct queue_command *command, const void *pointer,
                              struct allocation_position *position)
{
    if (check_range(k, command, "pointer", pointer, position) || position->is_known)
        return kiln_status(k);
    return state_fail(k, command->operation, CL_INVALID_VALUE,
                      "the pointer is not into memory from kiln_svm_alloc, or that has been freed");
}

cl_int kiln_svm_map_sized(kiln *k, void *pointer, size_t element_size, size_t count,
                          cl_map_flags access, const kiln_when *when)
{
    struct queue_command command = {.operation = "kiln_svm_map", .can_block = true};
    struct allocation_position position;
    if (begin(k, &command, element_size, count, when) ||
        flags_check_map_access(k, command.operation, &access) ||
        check_own_range(k, &command, pointer, &position))
        return kiln_status(k);
    if (!command.bytes && !(command.bytes = position.size - position.offset) && position.size)
        return state_fail(k, command.operation, CL_INVALID_VALUE,
                          "the pointer is at the end of its allocation");
    if (!allocation_add_mapping(pointer, command.bytes, access))
        return state_out_of_memory(k, command.operation);
    /* PoCL 6.0 skips a map or an unmap that has no event, and then the other crashes or leaks. */
    command.event_slot = &command.event;
    /* OpenCL maps no empty range, but an empty allocation has a spare byte. */
    cl_int status = clEnqueueSVMMap(command.queue, command.block, access, pointer,
                                    command.bytes ? command.bytes : 1, COMMAND_EVENTS(&command));
    if (status)
        allocation_remove_mapping(k, pointer);
    return command_end(k, &command, status, "clEnqueueSVMMap");
}

cl_int kiln_svm_unmap(kiln *k, void *pointer, const kiln_when *when)
{
    struct queue_command command = {.operation = __func__};
    struct allocation_position position;
    cl_int status = begin(k, &command, 0, 0, when);
    if (state_is_unusable(k) || !pointer)
        return status ? status : command_end_empty(k, &command);
    if (!allocation_remove_mapping(k, pointer))
        return status
                   ? status
                   : state_fail(k, __func__, CL_INVALID_VALUE, "no mapping starts at that pointer");
    if (!status && !allocation_use(k, __func__, pointer, command.queue, &position)) {
        command.event_slot = &command.event; /* as for the map */
        status = clEnqueueSVMUnmap(command.queue, pointer, COMMAND_EVENTS(&command));
        cl_int result = command_end(k, &command, status, "clEnqueueSVMUnmap");
        if (!status)
            return result;
    }
    allocation_unmap_now(pointer);
    return kiln_status(k);
}

cl_int kiln_svm_copy_sized(kiln *k, void *destination, const void *source, size_t element_size,
                           size_t count, const kiln_when *when)
{
    struct queue_command command = {.operation = "kiln_svm_copy", .can_block = true};
    struct allocation_position position;
    if (begin(k, &command, element_size, count, when))
        return kiln_status(k);
    if (!command.bytes)
        return command_end_empty(k, &command);
    if (check_range(k, &command, "destination", destination, &position) ||
        check_range(k, &command, "source", source, &position))
        return kiln_status(k);
    uintptr_t to = (uintptr_t)destination, from = (uintptr_t)source;
    size_t distance = to > from ? to - from : from - to;
    if (distance < command.bytes)
        return state_fail(k, command.operation, CL_MEM_COPY_OVERLAP,
                          "the source and the destination overlap by %zu bytes",
                          command.bytes - distance);
    cl_int status = clEnqueueSVMMemcpy(command.queue, command.block, destination, source,
                                       command.bytes, COMMAND_EVENTS(&command));
    return command_end(k, &command, status, "clEnqueueSVMMemcpy");
}

/* The size of a pattern that the driver can repeat to make `value`, or zero. Longer ones fill
 * faster. */
static size_t find_pattern(const void *pointer, const char *value, size_t size)
{
    size_t pattern = LONGEST_PATTERN;
    while (size % pattern || (uintptr_t)pointer % pattern)
        pattern /= 2;
    return memcmp(value, value + pattern, size - pattern) == 0 ? pattern : 0;
}

cl_int kiln_svm_fill_sized(kiln *k, void *pointer, const void *value, size_t element_size,
                           size_t count, const kiln_when *when)
{
    struct queue_command command = {.operation = "kiln_svm_fill"};
    struct allocation_position position;
    if (begin(k, &command, element_size, count, when))
        return kiln_status(k);
    if (!command.bytes)
        return command_end_empty(k, &command);
    if (check_own_range(k, &command, pointer, &position))
        return kiln_status(k);
    if (!value)
        return state_fail(k, command.operation, CL_INVALID_VALUE, "the value is NULL");
    size_t pattern = find_pattern(pointer, value, element_size);
    if (!pattern)
        return state_fail(k, command.operation, CL_INVALID_VALUE,
                          "this value of %zu bytes, at byte %zu, is no aligned pattern of 1, 2, 4 "
                          "... or 128 bytes; copy an array of it instead",
                          element_size, position.offset);
    cl_int status = clEnqueueSVMMemFill(command.queue, pointer, value, pattern, command.bytes,
                                        COMMAND_EVENTS(&command));
    return command_end(k, &command, status, "clEnqueueSVMMemFill");
}

cl_int kiln_svm_declare(kiln *k, cl_kernel kernel, const void *const *pointers, size_t count)
{
    if (state_check(k) ||
        allocation_require(k, __func__, k->device, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
        return kiln_status(k);
    if (!kernel)
        return state_fail(k, __func__, CL_INVALID_KERNEL, "the kernel is NULL");
    for (size_t i = 0; i < count; i++) {
        struct allocation_position position;
        if (!pointers || !pointers[i])
            return state_fail(k, __func__, CL_INVALID_VALUE, "pointers[%zu] is NULL", i);
        if (allocation_use(k, __func__, pointers[i], k->queue, &position))
            return kiln_status(k);
    }
    cl_int status = clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                        count * sizeof *pointers, pointers);
    return state_check_call(k, __func__, status, "clSetKernelExecInfo");
}
