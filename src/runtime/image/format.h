/* Image types and pixel formats, and which of them a device has. */
#ifndef RUNTIME_IMAGE_FORMAT_H
#define RUNTIME_IMAGE_FORMAT_H

#include "runtime/state.h"

struct image_type {
    cl_mem_object_type code;
    cl_device_info limits[3];   /* of its extent; zero along an unused axis */
    const char *name;           /* such as "2D image" */
    const char *parameter_name; /* in OpenCL C */
};

/* NULL if the code is not an image type. */
const struct image_type *format_find_type(cl_mem_object_type code);

/* The type of any image; NULL for any other memory object. */
const struct image_type *format_type_of(cl_mem image);

/* Whether the image can be passed for a kernel parameter of the named type. An unknown type accepts
 * any image. */
bool format_fits(cl_mem image, const char *parameter_name);

static inline bool format_equal(cl_image_format a, cl_image_format b)
{
    return a.image_channel_order == b.image_channel_order &&
           a.image_channel_data_type == b.image_channel_data_type;
}

cl_int format_require_images(kiln *k, const char *operation, const kiln_device_info *device);
cl_int format_require(kiln *k, const char *operation, const struct image_type *type,
                      cl_mem_flags access, cl_image_format format);

union fill_color {
    cl_float floats[4];
    cl_uint integers[4]; /* signed ones too */
};

/* A color in the form that clEnqueueFillImage takes for the format. */
cl_int format_convert_color(kiln *k, const char *operation, cl_image_format format,
                            const double *color, union fill_color *converted);

#endif
