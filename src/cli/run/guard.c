/* Puts margins and fences around buffers. */
#include "cli/run/guard.h"

#include "cli/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    FENCE_SIZE = 64 << 20, /* of address space, not memory */
    UNFENCED_MARGIN_SIZE = 4096
};

static size_t size_with_margin(const struct value *value, const kiln_device_info *device)
{
    cl_uint alignment_bits = 0;
    clGetDeviceInfo(device->id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof alignment_bits,
                    &alignment_bits, NULL);
    size_t alignment = MAX(alignment_bits / 8, sizeof(cl_long16));
    size_t size = roundup(MAX(value_size(value), 1), alignment);
    /* A fence catches reads too, so it follows as closely as the alignment allows. Constant memory
     * is too scarce for a wide margin. */
    if (!(device->type & CL_DEVICE_TYPE_CPU) && value->parameter->kind != KILN_PARAMETER_CONSTANT)
        size += UNFENCED_MARGIN_SIZE;
    return size <= device->max_allocation ? size : value_size(value);
}

/* The NaNs are signalling ones, which any arithmetic changes. */
static void *make_mark(kiln_type type, size_t size, size_t seed)
{
    size_t scalar_size = kiln_type_size(kiln_type_scalar(type));
    uint8_t variation = (uint8_t)seed;
    void *mark = allocate(size, 1);
    for (size_t i = 0; i < size / scalar_size; i++) {
        if (scalar_size == 1)
            ((uint8_t *)mark)[i] = 0xa5 ^ variation;
        else if (scalar_size == 2)
            ((uint16_t *)mark)[i] = 0x7d00 | variation;
        else if (scalar_size == 4)
            ((uint32_t *)mark)[i] = 0x7fa5a500u | variation;
        else
            ((uint64_t *)mark)[i] = 0x7ff5a5a5a5a5a500u | variation;
    }
    return mark;
}

/* Memory that ends at a fence. NULL leaves the allocation, and any complaint, to the driver. */
static void *map_between_fences(struct guarded_buffer *buffer, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t inner_size = roundup(size, page);
    size_t fenced_size = FENCE_SIZE + inner_size + FENCE_SIZE;
    char *fenced = mmap(NULL, fenced_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fenced == MAP_FAILED)
        return NULL;
    buffer->fenced = fenced;
    buffer->fenced_size = fenced_size;
    if (mprotect(fenced + FENCE_SIZE, inner_size, PROT_READ | PROT_WRITE) != 0)
        return NULL;
    return fenced + FENCE_SIZE + inner_size - size;
}

static void write_part(kiln *k, cl_mem memory, size_t offset, size_t size, const void *data)
{
    if (size > 0 && kiln_status(k) == CL_SUCCESS)
        kiln_check(k, "clEnqueueWriteBuffer",
                   clEnqueueWriteBuffer(kiln_queue(k), memory, CL_TRUE, offset, size, data, 0, NULL,
                                        NULL));
}

void guarded_buffer_create(kiln *k, const struct value *value, size_t seed,
                           struct guarded_buffer *buffer)
{
    const kiln_device_info *device = kiln_device_list(k)[0];
    size_t whole_size = size_with_margin(value, device);
    *buffer = (struct guarded_buffer){.size = value_size(value)};
    buffer->margin_size = whole_size - buffer->size;
    buffer->mark = make_mark(value->type, buffer->margin_size, seed);

    void *host = device->type & CL_DEVICE_TYPE_CPU ? map_between_fences(buffer, whole_size) : NULL;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (host ? CL_MEM_USE_HOST_PTR : 0);
    cl_int code = CL_SUCCESS;
    buffer->memory = clCreateBuffer(kiln_context(k), flags, whole_size, host, &code);
    kiln_check(k, "clCreateBuffer", code);
    write_part(k, buffer->memory, 0, buffer->size, value->data);
    write_part(k, buffer->memory, buffer->size, buffer->margin_size, buffer->mark);
}

bool guarded_buffer_was_overrun(kiln *k, const struct guarded_buffer *buffer)
{
    if (buffer->margin_size == 0 || kiln_status(k) != CL_SUCCESS)
        return false;
    void *margin = allocate(buffer->margin_size, 1);
    cl_int code = clEnqueueReadBuffer(kiln_queue(k), buffer->memory, CL_TRUE, buffer->size,
                                      buffer->margin_size, margin, 0, NULL, NULL);
    bool overrun = kiln_check(k, "clEnqueueReadBuffer", code) == CL_SUCCESS &&
                   memcmp(margin, buffer->mark, buffer->margin_size) != 0;
    free(margin);
    return overrun;
}

void guarded_buffer_destroy(struct guarded_buffer *buffer)
{
    if (buffer->memory)
        clReleaseMemObject(buffer->memory);
    if (buffer->fenced)
        munmap(buffer->fenced, buffer->fenced_size);
    free(buffer->mark);
}
