/* Creating and describing images. */
#include "runtime/image/area.h"
#include "runtime/image/format.h"
#include "runtime/memory/flags.h"
#include "runtime/memory/memory.h"

#include <inttypes.h>

#define OPERATION "kiln_image_create"

static cl_int read_options(kiln *k, kiln_image_options *options, const kiln_image_options *given)
{
    if (state_read_sized(k, OPERATION, options, sizeof *options, given,
                         SIZE_THROUGH(kiln_image_options, data_size)))
        return kiln_status(k);
    if (!options->format.image_channel_order)
        options->format.image_channel_order = CL_RGBA;
    if (!options->format.image_channel_data_type)
        options->format.image_channel_data_type = CL_UNORM_INT8;
    if (!options->width)
        return state_fail(k, OPERATION, CL_INVALID_IMAGE_SIZE, "an image needs a width");
    if (options->depth && (!options->height || options->layers))
        return state_fail(k, OPERATION, CL_INVALID_IMAGE_SIZE,
                          "an image with a depth needs a height, and cannot have layers");
    return flags_check_kernel_access(k, OPERATION, &options->access);
}

static cl_mem_object_type choose_type(const kiln_image_options *options)
{
    if (options->depth)
        return CL_MEM_OBJECT_IMAGE3D;
    if (options->layers)
        return options->height ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE1D_ARRAY;
    return options->height ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE1D;
}

static cl_int count_pixels(kiln *k, const struct image_type *type,
                           const kiln_image_options *options, size_t *pixels)
{
    static const char *const names[] = {"width", "height", "depth", "number of layers"};
    const size_t sizes[] = {options->width, options->height, options->depth, options->layers};
    *pixels = 1;
    for (size_t i = 0, axis = 0; i < COUNT_OF(sizes); i++) {
        if (!sizes[i])
            continue;
        size_t limit = 0;
        cl_int status =
            clGetDeviceInfo(k->device->id, type->limits[axis++], sizeof limit, &limit, NULL);
        if (state_check_call(k, OPERATION, status, "clGetDeviceInfo"))
            return status;
        if (sizes[i] > limit || __builtin_mul_overflow(*pixels, sizes[i], pixels))
            return state_fail(k, OPERATION, CL_INVALID_IMAGE_SIZE,
                              "the %s %zu is above the %zu that %s allows in a %s", names[i],
                              sizes[i], limit, k->device->name, type->name);
    }
    return CL_SUCCESS;
}

static cl_int measure(kiln *k, const struct image_type *type, const kiln_image_options *options,
                      size_t *size)
{
    size_t pixels = 0, pixel_size = kiln_pixel_size(options->format);
    if (count_pixels(k, type, options, &pixels))
        return kiln_status(k);
    if (__builtin_mul_overflow(pixels, pixel_size, size) || *size > k->device->max_allocation)
        return state_fail(k, OPERATION, CL_INVALID_IMAGE_SIZE,
                          "%zu pixels of %zu bytes are more than the %" PRIu64
                          " bytes that %s allows in one image",
                          pixels, pixel_size, k->device->max_allocation, k->device->name);
    if (options->data && !pixel_size)
        return state_fail(k, OPERATION, CL_INVALID_VALUE,
                          "the size of a pixel of %s is unknown; use kiln_image_write for the data",
                          kiln_image_format_name(options->format).text);
    if (options->data && options->data_size < *size)
        return state_fail(k, OPERATION, CL_INVALID_VALUE,
                          "the image takes %zu bytes, but data_size is %zu", *size,
                          options->data_size);
    if (!options->data && options->data_size)
        return state_fail(k, OPERATION, CL_INVALID_VALUE, "data_size is set, but the data is NULL");
    return CL_SUCCESS;
}

cl_mem kiln_image_create(kiln *k, const kiln_image_options *options)
{
    kiln_image_options own;
    if (state_check(k) || format_require_images(k, OPERATION, k->device) ||
        read_options(k, &own, options))
        return NULL;
    const struct image_type *type = format_find_type(choose_type(&own));
    size_t size = 0;
    if (format_require(k, OPERATION, type, own.access, own.format) || measure(k, type, &own, &size))
        return NULL;
    cl_image_desc description = {.image_type = type->code,
                                 .image_width = own.width,
                                 .image_height = own.height,
                                 .image_depth = own.depth,
                                 .image_array_size = own.layers};
    cl_int status = CL_SUCCESS;
    cl_mem image =
        clCreateImage(kiln_context(k), own.access | (own.data ? CL_MEM_COPY_HOST_PTR : 0),
                      &own.format, &description, (void *)own.data, &status);
    if (state_check_call(k, OPERATION, status, "clCreateImage"))
        return NULL;
    return memory_own(k, OPERATION, image, (struct memory_facts){.is_image = true, .size = size});
}

cl_int kiln_image_describe(kiln *k, cl_mem image, kiln_image_info *info)
{
    kiln_image_info own;
    if (state_check(k) || area_describe_image(k, __func__, "image", image, &own))
        return kiln_status(k);
    if (!info)
        return state_fail(k, __func__, CL_INVALID_VALUE, "the info pointer is NULL");
    sized_write(info, &own, sizeof own, SIZE_THROUGH(kiln_image_info, extent));
    return CL_SUCCESS;
}
