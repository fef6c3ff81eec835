/* Follows each buffer's references. The driver's own count would include those of its commands. */
#include "device_memory.h"

#include "support.h"

#include <dlfcn.h>

#define EXPORTED __attribute__((visibility("default")))
#define MOST_BUFFERS 4096

/* Declares `real`, the loader's `function`. */
#define FIND_REAL(function)                                                                        \
    static __typeof__(function) *real;                                                             \
    if (!real)                                                                                     \
    *(void **)&real = dlsym(RTLD_NEXT, #function)

typedef struct record {
    cl_mem buffer, parent;
    size_t size, references;
} record;

static record records[MOST_BUFFERS];
static size_t record_count, bytes, peak;

static record *find(cl_mem buffer)
{
    for (size_t i = record_count; i-- > 0;)
        if (records[i].buffer == buffer)
            return &records[i];
    return NULL;
}

static void retain(cl_mem buffer)
{
    record *found = find(buffer);
    if (found)
        found->references++;
}

static void release(cl_mem buffer)
{
    for (record *found; (found = find(buffer)) && --found->references == 0;) {
        bytes -= found->size;
        buffer = found->parent;
        *found = records[--record_count];
    }
}

static cl_mem add(cl_mem buffer, cl_mem parent, size_t size)
{
    if (!buffer)
        return NULL;
    if (record_count == MOST_BUFFERS)
        fail("there are more than %d buffers", MOST_BUFFERS);
    records[record_count++] = (record){buffer, parent, size, 1};
    retain(parent);
    bytes += size;
    peak = bytes > peak ? bytes : peak;
    return buffer;
}

EXPORTED cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                               cl_int *errcode_ret)
{
    FIND_REAL(clCreateBuffer);
    return add(real(context, flags, size, host_ptr, errcode_ret), NULL,
               flags & CL_MEM_ALLOC_HOST_PTR ? 0 : size);
}

EXPORTED cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                                  cl_buffer_create_type buffer_create_type,
                                  const void *buffer_create_info, cl_int *errcode_ret)
{
    FIND_REAL(clCreateSubBuffer);
    return add(real(buffer, flags, buffer_create_type, buffer_create_info, errcode_ret), buffer, 0);
}

EXPORTED cl_int clRetainMemObject(cl_mem memobj)
{
    FIND_REAL(clRetainMemObject);
    retain(memobj);
    return real(memobj);
}

EXPORTED cl_int clReleaseMemObject(cl_mem memobj)
{
    FIND_REAL(clReleaseMemObject);
    release(memobj);
    return real(memobj);
}

size_t device_memory_peak(void)
{
    size_t most = peak;
    peak = bytes;
    return most;
}
