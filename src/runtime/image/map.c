/* Mapping images into host memory. */
#include "runtime/image/area.h"
#include "runtime/memory/flags.h"
#include "runtime/memory/mapped.h"

#include <stdlib.h>

struct image_mapping {
    struct owned owned;
    kiln_image_mapping view; /* its pixels are NULL once they are unmapped */
    cl_mem image;            /* these two are retained */
    cl_command_queue queue;
    struct mapped_range range;
};

static void destroy_mapping(kiln *k, struct owned *owned)
{
    struct image_mapping *mapping = (struct image_mapping *)owned;
    mapped_remove(k, &mapping->range);
    if (mapping->view.pixels) {
        clFinish(mapping->queue); /* the queue may be out of order, and the map may not have run */
        clEnqueueUnmapMemObject(mapping->queue, mapping->image, mapping->view.pixels, 0, NULL,
                                NULL);
        clFinish(mapping->queue);
    }
    clReleaseMemObject(mapping->image);
    clReleaseCommandQueue(mapping->queue);
    free(mapping);
}

static const struct owned_kind mapping_kind = {.destroy = destroy_mapping};

static cl_int enqueue_map(kiln *k, struct image_area *area, cl_map_flags access,
                          struct image_mapping *mapping)
{
    kiln_image_mapping *view = &mapping->view;
    cl_int status = CL_SUCCESS;
    view->pixels = clEnqueueMapImage(mapping->queue, mapping->image, area->command.block, access,
                                     area->part.origin, area->part.region, &view->row_pitch,
                                     &view->slice_pitch, COMMAND_EVENTS(&area->command), &status);
    view->pixel_size = area->image.pixel_size;
    memcpy(view->region, area->part.region, sizeof view->region);
    /* OpenCL calls a 1D array's layers slices; here they are along y. */
    if (area->image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        view->row_pitch = view->slice_pitch;
    return command_end(k, &area->command, status, "clEnqueueMapImage");
}

const kiln_image_mapping *kiln_image_map(kiln *k, cl_mem image, cl_map_flags access,
                                         const kiln_image_area *area, const kiln_when *when)
{
    struct image_area own = {.command = {.operation = __func__, .can_block = true},
                             .use = AREA_ALONE};
    if (area_begin(k, &own, image, area, when) || flags_check_map_access(k, __func__, &access))
        return NULL;
    struct image_mapping *mapping = calloc(1, sizeof *mapping);
    if (!mapping) {
        state_out_of_memory(k, __func__);
        return NULL;
    }
    mapping->owned = (struct owned){.handle = &mapping->view, .kind = &mapping_kind};
    clRetainMemObject(mapping->image = image);
    clRetainCommandQueue(mapping->queue = own.command.queue);
    if (owned_add(k, __func__, &mapping->owned))
        return NULL;
    /* A kernel is given the whole image, so it does not matter which part is mapped. */
    mapped_add(k, &mapping->range, image, &(struct memory_facts){0}, 0, SIZE_MAX, access);
    if (!enqueue_map(k, &own, access, mapping))
        return &mapping->view;
    owned_destroy(k, &mapping->owned);
    return NULL;
}

cl_int kiln_image_unmap(kiln *k, const kiln_image_mapping *mapping, const kiln_when *when)
{
    struct queue_command command = {.operation = __func__};
    cl_int status = command_begin(k, &command, when);
    if (state_is_unusable(k) || !mapping)
        return status ? status : command_end_empty(k, &command);
    struct image_mapping *own = (struct image_mapping *)owned_find(k, mapping, &mapping_kind);
    if (!own)
        return status ? status
                      : state_fail(k, __func__, CL_INVALID_VALUE,
                                   "this kiln did not make that mapping, or has ended it already");
    if (!status) {
        status = clEnqueueUnmapMemObject(command.queue, own->image, own->view.pixels,
                                         COMMAND_EVENTS(&command));
        if (!status)
            own->view.pixels = NULL;
        status = command_end(k, &command, status, "clEnqueueUnmapMemObject");
    }
    owned_destroy(k, &own->owned);
    return status;
}
