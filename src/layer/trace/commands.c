/* Traces the clEnqueue functions for kernels, buffers and shared virtual memory. */
#include "driver/query.h"
#include "layer/trace/enqueue.h"
#include "layer/trace/parts.h"

static cl_int end_launch(const struct enqueue *call, cl_int status, cl_kernel kernel)
{
    struct buffer name = {0};
    if (call->is_traced && !status)
        query_kernel_text(&next, kernel, CL_KERNEL_FUNCTION_NAME, &name);
    enqueue_end(call, status, (struct traced_work){.name = buffer_text(&name), .is_kernel = true});
    buffer_free(&name);
    return status;
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status =
        next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, WAITS(&call));
    return end_launch(&call, status, kernel);
}

static cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel kernel, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueTask(queue, kernel, WAITS(&call));
    return end_launch(&call, status, kernel);
}

static cl_int CL_API_CALL launch_native(cl_command_queue queue, void(CL_CALLBACK *function)(void *),
                                        void *arguments, size_t size, cl_uint count,
                                        const cl_mem *objects, const void **places, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueNativeKernel(queue, function, arguments, size, count, objects,
                                               places, WAITS(&call));
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueNativeKernel", .is_kernel = true});
}

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                    cl_map_flags flags, size_t offset, size_t size, WAIT_PARAMETERS,
                                    cl_int *result)
{
    struct enqueue call;
    cl_int status = CL_SUCCESS;
    void *pointer =
        next.clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, WAITS(&call), &status);
    enqueue_end(
        &call, status,
        (struct traced_work){.name = "clEnqueueMapBuffer", .bytes = size, .blocks = blocks});
    if (result)
        *result = status;
    return pointer;
}

static size_t volume(const size_t *region)
{
    return region[0] * region[1] * region[2];
}

static size_t total_size(cl_uint count, const cl_mem *objects)
{
    size_t total = 0;
    for (cl_uint i = 0; i < count; i++) {
        size_t size = 0;
        next.clGetMemObjectInfo(objects[i], CL_MEM_SIZE, sizeof size, &size, NULL);
        total += size;
    }
    return total;
}

static size_t sum(cl_uint count, const size_t *sizes)
{
    size_t total = 0;
    for (cl_uint i = 0; sizes && i < count; i++)
        total += sizes[i];
    return total;
}

static cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem object, void *pointer,
                                WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueUnmapMemObject(queue, object, pointer, WAITS(&call));
    return enqueue_end(&call, status, (struct traced_work){.name = "clEnqueueUnmapMemObject"});
}

static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                      size_t offset, size_t size, void *host, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status =
        next.clEnqueueReadBuffer(queue, buffer, blocks, offset, size, host, WAITS(&call));
    return enqueue_end(
        &call, status,
        (struct traced_work){.name = "clEnqueueReadBuffer", .bytes = size, .blocks = blocks});
}

static cl_int CL_API_CALL write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                       size_t offset, size_t size, const void *host,
                                       WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status =
        next.clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, host, WAITS(&call));
    return enqueue_end(
        &call, status,
        (struct traced_work){.name = "clEnqueueWriteBuffer", .bytes = size, .blocks = blocks});
}

static cl_int CL_API_CALL copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to,
                                      size_t from_offset, size_t to_offset, size_t size,
                                      WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status =
        next.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, WAITS(&call));
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueCopyBuffer", .bytes = size});
}

static cl_int CL_API_CALL fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                                      size_t pattern_size, size_t offset, size_t size,
                                      WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status =
        next.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, WAITS(&call));
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueFillBuffer", .bytes = size});
}

static cl_int CL_API_CALL read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                         const size_t *origin, const size_t *host_origin,
                                         const size_t *region, size_t row_pitch, size_t slice_pitch,
                                         size_t host_row_pitch, size_t host_slice_pitch, void *host,
                                         WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueReadBufferRect(queue, buffer, blocks, origin, host_origin, region,
                                                 row_pitch, slice_pitch, host_row_pitch,
                                                 host_slice_pitch, host, WAITS(&call));
    size_t bytes = status ? 0 : volume(region);
    return enqueue_end(
        &call, status,
        (struct traced_work){.name = "clEnqueueReadBufferRect", .bytes = bytes, .blocks = blocks});
}

static cl_int CL_API_CALL write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                          const size_t *origin, const size_t *host_origin,
                                          const size_t *region, size_t row_pitch,
                                          size_t slice_pitch, size_t host_row_pitch,
                                          size_t host_slice_pitch, const void *host,
                                          WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueWriteBufferRect(queue, buffer, blocks, origin, host_origin,
                                                  region, row_pitch, slice_pitch, host_row_pitch,
                                                  host_slice_pitch, host, WAITS(&call));
    size_t bytes = status ? 0 : volume(region);
    return enqueue_end(
        &call, status,
        (struct traced_work){.name = "clEnqueueWriteBufferRect", .bytes = bytes, .blocks = blocks});
}

static cl_int CL_API_CALL copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to,
                                         const size_t *from_origin, const size_t *to_origin,
                                         const size_t *region, size_t from_row_pitch,
                                         size_t from_slice_pitch, size_t to_row_pitch,
                                         size_t to_slice_pitch, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region,
                                                 from_row_pitch, from_slice_pitch, to_row_pitch,
                                                 to_slice_pitch, WAITS(&call));
    size_t bytes = status ? 0 : volume(region);
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueCopyBufferRect", .bytes = bytes});
}

static cl_int CL_API_CALL migrate(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueMigrateMemObjects(queue, count, objects, flags, WAITS(&call));
    size_t bytes = status ? 0 : total_size(count, objects);
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueMigrateMemObjects", .bytes = bytes});
}

static cl_int CL_API_CALL copy_svm(cl_command_queue queue, cl_bool blocks, void *to,
                                   const void *from, size_t size, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueSVMMemcpy(queue, blocks, to, from, size, WAITS(&call));
    return enqueue_end(
        &call, status,
        (struct traced_work){.name = "clEnqueueSVMMemcpy", .bytes = size, .blocks = blocks});
}

static cl_int CL_API_CALL fill_svm(cl_command_queue queue, void *pointer, const void *pattern,
                                   size_t pattern_size, size_t size, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status =
        next.clEnqueueSVMMemFill(queue, pointer, pattern, pattern_size, size, WAITS(&call));
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueSVMMemFill", .bytes = size});
}

static cl_int CL_API_CALL map_svm(cl_command_queue queue, cl_bool blocks, cl_map_flags flags,
                                  void *pointer, size_t size, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueSVMMap(queue, blocks, flags, pointer, size, WAITS(&call));
    return enqueue_end(
        &call, status,
        (struct traced_work){.name = "clEnqueueSVMMap", .bytes = size, .blocks = blocks});
}

static cl_int CL_API_CALL unmap_svm(cl_command_queue queue, void *pointer, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueSVMUnmap(queue, pointer, WAITS(&call));
    return enqueue_end(&call, status, (struct traced_work){.name = "clEnqueueSVMUnmap"});
}

static cl_int CL_API_CALL migrate_svm(cl_command_queue queue, cl_uint count, const void **pointers,
                                      const size_t *sizes, cl_mem_migration_flags flags,
                                      WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueSVMMigrateMem(queue, count, pointers, sizes, flags, WAITS(&call));
    size_t bytes = status ? 0 : sum(count, sizes);
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueSVMMigrateMem", .bytes = bytes});
}

void trace_wrap_commands(cl_icd_dispatch *table)
{
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueTask = launch_task;
    table->clEnqueueNativeKernel = launch_native;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueUnmapMemObject = unmap;
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueReadBufferRect = read_rectangle;
    table->clEnqueueWriteBufferRect = write_rectangle;
    table->clEnqueueCopyBufferRect = copy_rectangle;
    table->clEnqueueMigrateMemObjects = migrate;
    table->clEnqueueSVMMemcpy = copy_svm;
    table->clEnqueueSVMMemFill = fill_svm;
    table->clEnqueueSVMMap = map_svm;
    table->clEnqueueSVMUnmap = unmap_svm;
    table->clEnqueueSVMMigrateMem = migrate_svm;
}
