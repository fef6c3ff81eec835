/* Making buffers and sub-buffers. */
#include "runtime/memory/buffer.h"

#include "base/type.h"
#include "runtime/context.h"
#include "runtime/memory/check.h"
#include "runtime/memory/flags.h"
#include "runtime/memory/pool.h"
#include "runtime/queue/command.h"

#include <kiln/scratch.h>

#include <inttypes.h>

#define STORAGE_FLAGS                                                                              \
    ((cl_mem_flags)(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR))

static cl_int measure(kiln *k, const char *operation, kiln_type type, size_t element_size,
                      size_t count, size_t *size)
{
    size_t own_size = type_size(type);
    if (type != KILN_UNTYPED && !own_size)
        return state_fail(k, operation, CL_INVALID_VALUE, "type %" PRIu32 " is no kiln_type", type);
    if (own_size && element_size && element_size != own_size)
        return state_fail(k, operation, CL_INVALID_VALUE,
                          "%s is no kiln_type of %zu bytes; of a 2D array, pass the first row and "
                          "count all elements",
                          type_name(type), element_size);
    element_size = own_size ? own_size : element_size;
    if (__builtin_mul_overflow(element_size, count, size) || *size > k->device->max_allocation)
        return state_fail(k, operation, CL_INVALID_BUFFER_SIZE,
                          "%zu elements of %zu bytes are more than the %" PRIu64
                          " bytes that %s allows in one buffer",
                          count, element_size, k->device->max_allocation, k->device->name);
    if (element_size == 0)
        return state_fail(k, operation, CL_INVALID_BUFFER_SIZE,
                          "elements of no kiln_type need a size");
    return CL_SUCCESS;
}

static cl_int choose_flags(kiln *k, const char *operation, const kiln_buffer_options *options,
                           cl_mem_flags *flags)
{
    cl_mem_flags access = options->access, host = options->host_access;
    if (flags_check_kernel_access(k, operation, &access))
        return kiln_status(k);
    if (host && host != CL_MEM_HOST_READ_ONLY && host != CL_MEM_HOST_WRITE_ONLY &&
        host != CL_MEM_HOST_NO_ACCESS)
        return state_fail(k, operation, CL_INVALID_VALUE,
                          "host_access is not one of CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY "
                          "and CL_MEM_HOST_NO_ACCESS");
    if (options->backed_by && (options->copy_from || options->pinned))
        return state_fail(k, operation, CL_INVALID_VALUE, "backed_by cannot be combined with %s",
                          options->pinned ? "pinned" : "copy_from");
    if (options->scratch_queue &&
        (options->access || host || options->copy_from || options->backed_by || options->pinned))
        return state_fail(k, operation, CL_INVALID_VALUE,
                          "a scratch buffer takes only a type, an element size and a count");
    *flags = access | host | (options->copy_from ? CL_MEM_COPY_HOST_PTR : 0) |
             (options->pinned ? CL_MEM_ALLOC_HOST_PTR : 0) |
             (options->backed_by ? CL_MEM_USE_HOST_PTR : 0);
    return CL_SUCCESS;
}

/* OpenCL has no empty buffers, so this makes a small one and records its size as zero. */
static cl_mem create_empty(kiln *k, const char *operation, struct memory_facts like)
{
    struct memory_facts facts = {
        .type = like.type, .element_size = like.element_size, .flags = like.flags & ~STORAGE_FLAGS};
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(kiln_context(k), facts.flags, sizeof(cl_long16), NULL, &status);
    if (state_check_call(k, operation, status, "clCreateBuffer"))
        return NULL;
    return memory_own(k, operation, buffer, facts);
}

static cl_mem take_scratch(kiln *k, const char *operation, cl_command_queue queue,
                           struct memory_facts facts)
{
    facts.is_scratch = true;
    cl_mem buffer = pool_take(k, operation, queue, facts.size);
    return buffer ? memory_own(k, operation, buffer, facts) : NULL;
}

cl_mem device_buffer_create(kiln *k, const char *operation, const kiln_buffer_options *options)
{
    struct memory_facts facts = {.type = options->type, .element_size = options->element_size};
    if (state_check(k) ||
        measure(k, operation, options->type, options->element_size, options->count, &facts.size) ||
        choose_flags(k, operation, options, &facts.flags))
        return NULL;
    if (facts.size == 0)
        return create_empty(k, operation, facts);
    if (options->scratch_queue)
        return take_scratch(k, operation, options->scratch_queue, facts);
    cl_int status = CL_SUCCESS;
    void *host = options->backed_by ? options->backed_by : (void *)options->copy_from;
    cl_mem buffer = clCreateBuffer(kiln_context(k), facts.flags, facts.size, host, &status);
    if (state_check_call(k, operation, status, "clCreateBuffer"))
        return NULL;
    return memory_own(k, operation, buffer, facts);
}

cl_int device_buffer_zero(kiln *k, const char *operation, cl_mem buffer, size_t offset, size_t size)
{
    static const char zeros[16];
    struct queue_command command = {.operation = operation, .bytes = size};
    cl_int status = command_begin(k, &command, NULL);
    if (status || size == 0)
        return status;
    size_t pattern = sizeof zeros;
    while ((offset | size) % pattern)
        pattern /= 2;
    status = clEnqueueFillBuffer(command.queue, buffer, zeros, pattern, offset, size,
                                 COMMAND_EVENTS(&command));
    return command_end(k, &command, status, "clEnqueueFillBuffer");
}

cl_mem kiln_buffer_create(kiln *k, const kiln_buffer_options *options)
{
    kiln_buffer_options own;
    if (state_check(k) || state_read_sized(k, __func__, &own, sizeof own, options,
                                           SIZE_THROUGH(kiln_buffer_options, host_access)))
        return NULL;
    if (!options) {
        state_fail(k, __func__, CL_INVALID_VALUE, "the options are NULL");
        return NULL;
    }
    if (own.type == KILN_UNTYPED && !own.element_size)
        own.element_size = 1;
    return device_buffer_create(k, __func__, &own);
}

cl_mem kiln_buffer_from(kiln *k, kiln_type type, size_t element_size, size_t count,
                        const void *data)
{
    return device_buffer_create(k, "kiln_array",
                                KILN_BUFFER_OPTIONS(.type = type, .element_size = element_size,
                                                    .count = count, .copy_from = data));
}

cl_mem kiln_zeros(kiln *k, kiln_type type, size_t count)
{
    cl_mem buffer = device_buffer_create(
        k, __func__,
        KILN_BUFFER_OPTIONS(.type = type, .element_size = type == KILN_UNTYPED, .count = count));
    if (!buffer || !device_buffer_zero(k, __func__, buffer, 0, memory_lookup(k, buffer).size))
        return buffer;
    kiln_release(k, buffer);
    return NULL;
}

cl_mem kiln_scratch(kiln *k, kiln_type type, size_t count)
{
    return device_buffer_create(
        k, __func__,
        KILN_BUFFER_OPTIONS(.type = type, .element_size = type == KILN_UNTYPED, .count = count,
                            .scratch_queue = kiln_queue(k)));
}

/* A sub-buffer may be used on any device of the context, so the strictest one decides. */
static size_t sub_buffer_alignment(const kiln *k)
{
    size_t alignment = 1;
    for (size_t i = 0; k->context->devices[i]; i++) {
        cl_uint bits = 0;
        clGetDeviceInfo(k->context->devices[i]->id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits,
                        &bits, NULL);
        if (bits / 8 > alignment)
            alignment = bits / 8;
    }
    return alignment;
}

cl_mem kiln_sub_buffer(kiln *k, cl_mem buffer, size_t offset, size_t size)
{
    struct operand whole = {.name = "the buffer", .handle = buffer};
    if (state_check(k) || check_range(k, __func__, &whole, offset, size))
        return NULL;
    if (size == 0)
        return create_empty(k, __func__, whole.facts);
    size_t alignment = sub_buffer_alignment(k);
    if (offset % alignment)
        state_fail(k, __func__, CL_MISALIGNED_SUB_BUFFER_OFFSET,
                   "the offset %zu is not a multiple of the devices' alignment of %zu bytes",
                   offset, alignment);
    if (kiln_status(k))
        return NULL;

    /* OpenCL has no sub-buffers of sub-buffers. */
    struct memory_facts facts = whole.facts;
    facts.parent = operand_root(&whole);
    facts.origin += offset;
    facts.size = size;
    cl_int status = CL_SUCCESS;
    cl_mem_flags access = facts.flags & ~STORAGE_FLAGS;
    cl_mem part = clCreateSubBuffer(facts.parent, access, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){facts.origin, size}, &status);
    if (state_check_call(k, __func__, status, "clCreateSubBuffer"))
        return NULL;
    return memory_own(k, __func__, part, facts);
}
