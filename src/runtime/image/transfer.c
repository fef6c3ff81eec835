/* Reading, writing, filling and copying images. */
#include "runtime/image/area.h"
#include "runtime/image/format.h"
#include "runtime/memory/check.h"

static cl_int check_host(kiln *k, struct image_area *area, const void *host, size_t host_size)
{
    if (!host)
        return state_fail(k, area->command.operation, CL_INVALID_VALUE, "the host pointer is NULL");
    if (area_check_memory(k, area, "host memory", host_size))
        return kiln_status(k);
    /* OpenCL calls a 1D array's layers slices, and wants zero for an image that has none. */
    cl_mem_object_type type = area->image.type;
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        area->part.slice_pitch = area->part.row_pitch;
    else if (type != CL_MEM_OBJECT_IMAGE3D && type != CL_MEM_OBJECT_IMAGE2D_ARRAY)
        area->part.slice_pitch = 0;
    return CL_SUCCESS;
}

cl_int kiln_image_read(kiln *k, cl_mem image, void *host, size_t host_size,
                       const kiln_image_area *area, const kiln_when *when)
{
    struct image_area own = {.command = {.operation = __func__, .can_block = true},
                             .use = AREA_WITH_HOST};
    if (area_begin(k, &own, image, area, when) || check_host(k, &own, host, host_size))
        return kiln_status(k);
    cl_int status =
        clEnqueueReadImage(own.command.queue, image, own.command.block, own.part.origin,
                           own.part.region, own.part.row_pitch, own.part.slice_pitch,
                           (char *)host + own.part.offset, COMMAND_EVENTS(&own.command));
    return command_end(k, &own.command, status, "clEnqueueReadImage");
}

cl_int kiln_image_write(kiln *k, cl_mem image, const void *host, size_t host_size,
                        const kiln_image_area *area, const kiln_when *when)
{
    struct image_area own = {.command = {.operation = __func__, .can_block = true},
                             .use = AREA_WITH_HOST};
    if (area_begin(k, &own, image, area, when) || check_host(k, &own, host, host_size))
        return kiln_status(k);
    cl_int status =
        clEnqueueWriteImage(own.command.queue, image, own.command.block, own.part.origin,
                            own.part.region, own.part.row_pitch, own.part.slice_pitch,
                            (const char *)host + own.part.offset, COMMAND_EVENTS(&own.command));
    return command_end(k, &own.command, status, "clEnqueueWriteImage");
}

cl_int kiln_image_fill(kiln *k, cl_mem image, const double color[4], const kiln_image_area *area,
                       const kiln_when *when)
{
    struct image_area own = {.command = {.operation = __func__}, .use = AREA_ALONE};
    union fill_color converted;
    if (area_begin(k, &own, image, area, when) ||
        format_convert_color(k, __func__, own.image.format, color, &converted))
        return kiln_status(k);
    cl_int status = clEnqueueFillImage(own.command.queue, image, &converted, own.part.origin,
                                       own.part.region, COMMAND_EVENTS(&own.command));
    return command_end(k, &own.command, status, "clEnqueueFillImage");
}

static bool regions_overlap(const kiln_image_area *part)
{
    for (size_t i = 0; i < 3; i++)
        if (part->origin[i] + part->region[i] <= part->destination[i] ||
            part->destination[i] + part->region[i] <= part->origin[i])
            return false;
    return true;
}

cl_int kiln_image_copy(kiln *k, cl_mem destination, cl_mem source, const kiln_image_area *area,
                       const kiln_when *when)
{
    struct image_area own = {.command = {.operation = __func__}, .use = AREA_WITH_IMAGE};
    kiln_image_info other;
    if (area_begin(k, &own, source, area, when) ||
        area_describe_image(k, __func__, "destination", destination, &other) ||
        memory_check_available(k, __func__, "the destination", destination) ||
        area_check_inside(k, &own, "destination", &other, own.part.destination))
        return kiln_status(k);
    if (!format_equal(own.image.format, other.format))
        return state_fail(k, __func__, CL_IMAGE_FORMAT_MISMATCH,
                          "the source is %s, but the destination is %s",
                          kiln_image_format_name(own.image.format).text,
                          kiln_image_format_name(other.format).text);
    if (source == destination && regions_overlap(&own.part))
        return state_fail(k, __func__, CL_MEM_COPY_OVERLAP,
                          "the source and the destination overlap in one image");
    cl_int status =
        clEnqueueCopyImage(own.command.queue, source, destination, own.part.origin,
                           own.part.destination, own.part.region, COMMAND_EVENTS(&own.command));
    return command_end(k, &own.command, status, "clEnqueueCopyImage");
}

static cl_int check_packed(kiln *k, struct image_area *area, cl_mem buffer)
{
    struct operand packed = {.name = "the buffer", .handle = buffer};
    cl_int status = check_buffer(k, area->command.operation, &packed);
    return status ? status : area_check_memory(k, area, "buffer", packed.facts.size);
}

cl_int kiln_image_to_buffer(kiln *k, cl_mem buffer, cl_mem image, const kiln_image_area *area,
                            const kiln_when *when)
{
    struct image_area own = {.command = {.operation = __func__}, .use = AREA_WITH_BUFFER};
    if (area_begin(k, &own, image, area, when) || check_packed(k, &own, buffer))
        return kiln_status(k);
    cl_int status =
        clEnqueueCopyImageToBuffer(own.command.queue, image, buffer, own.part.origin,
                                   own.part.region, own.part.offset, COMMAND_EVENTS(&own.command));
    return command_end(k, &own.command, status, "clEnqueueCopyImageToBuffer");
}

cl_int kiln_image_from_buffer(kiln *k, cl_mem image, cl_mem buffer, const kiln_image_area *area,
                              const kiln_when *when)
{
    struct image_area own = {.command = {.operation = __func__}, .use = AREA_WITH_BUFFER};
    if (area_begin(k, &own, image, area, when) || check_packed(k, &own, buffer))
        return kiln_status(k);
    cl_int status =
        clEnqueueCopyBufferToImage(own.command.queue, buffer, image, own.part.offset,
                                   own.part.origin, own.part.region, COMMAND_EVENTS(&own.command));
    return command_end(k, &own.command, status, "clEnqueueCopyBufferToImage");
}
