/* Traces the clEnqueue functions for images. */
#include "layer/trace/enqueue.h"
#include "layer/trace/parts.h"

static size_t size_of(cl_mem image, const size_t *region)
{
    size_t pixel_size = 0;
    next.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_size, &pixel_size, NULL);
    return pixel_size * region[0] * region[1] * region[2];
}

static void *CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocks,
                                   cl_map_flags flags, const size_t *origin, const size_t *region,
                                   size_t *row_pitch, size_t *slice_pitch, WAIT_PARAMETERS,
                                   cl_int *result)
{
    struct enqueue call;
    cl_int status = CL_SUCCESS;
    void *pointer = next.clEnqueueMapImage(queue, image, blocks, flags, origin, region, row_pitch,
                                           slice_pitch, WAITS(&call), &status);
    size_t bytes = status ? 0 : size_of(image, region);
    enqueue_end(
        &call, status,
        (struct traced_work){.name = "clEnqueueMapImage", .bytes = bytes, .blocks = blocks});
    if (result)
        *result = status;
    return pointer;
}

static cl_int CL_API_CALL read_image(cl_command_queue queue, cl_mem image, cl_bool blocks,
                                     const size_t *origin, const size_t *region, size_t row_pitch,
                                     size_t slice_pitch, void *host, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueReadImage(queue, image, blocks, origin, region, row_pitch,
                                            slice_pitch, host, WAITS(&call));
    size_t bytes = status ? 0 : size_of(image, region);
    return enqueue_end(
        &call, status,
        (struct traced_work){.name = "clEnqueueReadImage", .bytes = bytes, .blocks = blocks});
}

static cl_int CL_API_CALL write_image(cl_command_queue queue, cl_mem image, cl_bool blocks,
                                      const size_t *origin, const size_t *region, size_t row_pitch,
                                      size_t slice_pitch, const void *host, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueWriteImage(queue, image, blocks, origin, region, row_pitch,
                                             slice_pitch, host, WAITS(&call));
    size_t bytes = status ? 0 : size_of(image, region);
    return enqueue_end(
        &call, status,
        (struct traced_work){.name = "clEnqueueWriteImage", .bytes = bytes, .blocks = blocks});
}

static cl_int CL_API_CALL fill_image(cl_command_queue queue, cl_mem image, const void *colour,
                                     const size_t *origin, const size_t *region, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status = next.clEnqueueFillImage(queue, image, colour, origin, region, WAITS(&call));
    size_t bytes = status ? 0 : size_of(image, region);
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueFillImage", .bytes = bytes});
}

static cl_int CL_API_CALL copy_image(cl_command_queue queue, cl_mem from, cl_mem to,
                                     const size_t *from_origin, const size_t *to_origin,
                                     const size_t *region, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status =
        next.clEnqueueCopyImage(queue, from, to, from_origin, to_origin, region, WAITS(&call));
    size_t bytes = status ? 0 : size_of(from, region);
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueCopyImage", .bytes = bytes});
}

static cl_int CL_API_CALL copy_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                         const size_t *origin, const size_t *region, size_t offset,
                                         WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status =
        next.clEnqueueCopyImageToBuffer(queue, image, buffer, origin, region, offset, WAITS(&call));
    size_t bytes = status ? 0 : size_of(image, region);
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueCopyImageToBuffer", .bytes = bytes});
}

static cl_int CL_API_CALL copy_from_buffer(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                           size_t offset, const size_t *origin,
                                           const size_t *region, WAIT_PARAMETERS)
{
    struct enqueue call;
    cl_int status =
        next.clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin, region, WAITS(&call));
    size_t bytes = status ? 0 : size_of(image, region);
    return enqueue_end(&call, status,
                       (struct traced_work){.name = "clEnqueueCopyBufferToImage", .bytes = bytes});
}

void trace_wrap_images(cl_icd_dispatch *table)
{
    table->clEnqueueMapImage = map_image;
    table->clEnqueueReadImage = read_image;
    table->clEnqueueWriteImage = write_image;
    table->clEnqueueFillImage = fill_image;
    table->clEnqueueCopyImage = copy_image;
    table->clEnqueueCopyImageToBuffer = copy_to_buffer;
    table->clEnqueueCopyBufferToImage = copy_from_buffer;
}
