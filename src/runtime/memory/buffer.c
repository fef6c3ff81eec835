/* Typed buffers, and copying them to and from the host. */
#include "base/type.h"
#include "runtime/memory.h"

#include <inttypes.h>

static cl_int measure(kiln *k, const char *operation, kiln_type type, size_t element_size,
                      size_t count, size_t *size)
{
    size_t own_size = type_size(type);
    if (type != KILN_UNTYPED && (!own_size || (element_size && element_size != own_size)))
        return state_fail(k, operation, CL_INVALID_VALUE,
                          "type %" PRIu32 " is no kiln_type of %zu bytes", type, element_size);
    element_size = own_size ? own_size : element_size;
    if (__builtin_mul_overflow(element_size, count, size) || *size > k->device->max_allocation)
        return state_fail(k, operation, CL_INVALID_BUFFER_SIZE,
                          "%zu elements of %zu bytes are more than the %" PRIu64
                          " bytes that %s allows in one buffer",
                          count, element_size, k->device->max_allocation, k->device->name);
    if (*size == 0)
        return state_fail(k, operation, CL_INVALID_BUFFER_SIZE, "a buffer cannot be empty");
    return CL_SUCCESS;
}

static cl_mem create(kiln *k, const char *operation, kiln_type type, size_t size, const void *data)
{
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(kiln_context(k), data ? CL_MEM_COPY_HOST_PTR : 0, size,
                                   (void *)data, &status);
    if (state_check_call(k, operation, status, "clCreateBuffer"))
        return NULL;
    return memory_own(k, operation, buffer, (struct memory_facts){.type = type, .size = size});
}

cl_mem kiln_buffer_from(kiln *k, kiln_type type, size_t element_size, size_t count,
                        const void *data)
{
    size_t size = 0;
    if (state_check(k) || measure(k, "kiln_array", type, element_size, count, &size))
        return NULL;
    return create(k, "kiln_array", type, size, data);
}

cl_mem kiln_zeros(kiln *k, kiln_type type, size_t count)
{
    static const char zeros[16];
    size_t size = 0;
    if (state_check(k) || measure(k, __func__, type, type == KILN_UNTYPED, count, &size))
        return NULL;
    cl_mem buffer = create(k, __func__, type, size, NULL);
    if (!buffer)
        return NULL;
    size_t pattern = sizeof zeros;
    while (size % pattern)
        pattern /= 2;
    /* Waited for, so that the buffer is as ready for any queue as a copied one is. */
    cl_event filled = NULL;
    cl_int status =
        clEnqueueFillBuffer(k->queue, buffer, zeros, pattern, 0, size, 0, NULL, &filled);
    if (!status) {
        status = clWaitForEvents(1, &filled);
        clReleaseEvent(filled);
    }
    if (!state_check_call(k, __func__, status, "clEnqueueFillBuffer"))
        return buffer;
    kiln_release(k, buffer);
    return NULL;
}

static bool host_type_fits(kiln_type host, kiln_type held)
{
    host = type_scalar(host);
    held = type_scalar(held);
    return host == held || held == KILN_UNTYPED || host == KILN_UNTYPED || host == KILN_CHAR ||
           host == KILN_UCHAR || (host == KILN_USHORT && held == KILN_HALF);
}

static cl_int check_transfer(kiln *k, const char *operation, cl_mem buffer, kiln_type host_type,
                             const void *host, size_t size)
{
    struct memory_facts facts;
    if (state_check(k) || memory_examine(k, operation, buffer, &facts))
        return kiln_status(k);
    if (!host && size)
        return state_fail(k, operation, CL_INVALID_VALUE, "the host pointer is NULL");
    if (size > facts.size)
        return state_fail(k, operation, CL_INVALID_VALUE,
                          "%zu bytes were asked for, but the buffer has %zu", size, facts.size);
    if (!host_type_fits(host_type, facts.type))
        return state_fail(k, operation, CL_INVALID_VALUE,
                          "the buffer holds %s, but the host pointer is to %s",
                          type_name(facts.type), type_name(host_type));
    return CL_SUCCESS;
}

cl_int kiln_read_typed(kiln *k, cl_mem buffer, kiln_type host_type, void *host, size_t size)
{
    cl_int status = check_transfer(k, "kiln_read", buffer, host_type, host, size);
    if (status || size == 0)
        return status;
    status = clEnqueueReadBuffer(k->queue, buffer, CL_TRUE, 0, size, host, 0, NULL, NULL);
    return state_check_call(k, "kiln_read", status, "clEnqueueReadBuffer");
}

cl_int kiln_write_typed(kiln *k, cl_mem buffer, kiln_type host_type, const void *host, size_t size)
{
    cl_int status = check_transfer(k, "kiln_write", buffer, host_type, host, size);
    if (status || size == 0)
        return status;
    status = clEnqueueWriteBuffer(k->queue, buffer, CL_TRUE, 0, size, host, 0, NULL, NULL);
    return state_check_call(k, "kiln_write", status, "clEnqueueWriteBuffer");
}
