/* Images of one, two and three dimensions, and arrays of them.
 *
 * A device without images gives CL_INVALID_OPERATION. Every transfer checks its bounds first, and
 * queues nothing if they are wrong: CL_INVALID_VALUE, with the side and the axis in the message.
 * NULL or a buffer in place of an image is CL_INVALID_MEM_OBJECT. */
#ifndef KILN_IMAGE_H
#define KILN_IMAGE_H

#include <kiln/when.h>

/* The bytes in a pixel, or 0 if OpenCL defines no such format. Thread-safe. */
KILN_API size_t kiln_pixel_size(cl_image_format format);

typedef struct kiln_format_name {
    char text[48];
} kiln_format_name;

/* Such as "CL_RGBA/CL_UNORM_INT8", with a number for an unknown half. Thread-safe. */
KILN_API kiln_format_name kiln_image_format_name(cl_image_format format);

/* The context's formats for a `type` such as CL_MEM_OBJECT_IMAGE2D, followed by one of all zeros.
 * `access` is as in kiln_image_options, and `count` may be NULL. The kiln owns the list, which is
 * empty on a device without images. Another type or access is CL_INVALID_VALUE. */
KILN_API const cl_image_format *kiln_image_formats(kiln *k, cl_mem_object_type type,
                                                   cl_mem_flags access, size_t *count);

/* Whether that list has `format`. A missing format is no failure; false after one. */
KILN_API bool kiln_image_format_supported(kiln *k, cl_mem_object_type type, cl_mem_flags access,
                                          cl_image_format format);

/* The sizes that are set decide the type: a height makes the image 2D, a depth 3D, and layers make
 * it an array of 1D or 2D images. */
typedef struct kiln_image_options {
    size_t struct_size;
    size_t width, height, depth, layers;
    cl_image_format format; /* a zero order is CL_RGBA, and a zero type CL_UNORM_INT8 */
    cl_mem_flags access;    /* the kernels': CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY; zero: both */
    const void *data;       /* packed pixels to copy; without them the contents are undefined */
    size_t data_size;       /* in bytes */
} kiln_image_options;

#define KILN_IMAGE_OPTIONS(...) KILN_SIZED_(kiln_image_options, __VA_ARGS__)

/* Fails with CL_INVALID_IMAGE_FORMAT_DESCRIPTOR if OpenCL defines no such format,
 * CL_IMAGE_FORMAT_NOT_SUPPORTED if the device lacks it, CL_INVALID_IMAGE_SIZE for sizes beyond the
 * device's limits or of no type, and CL_INVALID_VALUE for too little data. */
KILN_API cl_mem kiln_image_create(kiln *k, const kiln_image_options *options);

typedef struct kiln_image_info {
    size_t struct_size;
    cl_mem_object_type type;
    cl_image_format format;
    size_t pixel_size;
    size_t extent[3]; /* 1 along an unused axis; an array's layers follow its last dimension */
} kiln_image_info;

/* Describes any image. Set info->struct_size first, or leave it zero. */
KILN_API cl_int kiln_image_describe(kiln *k, cl_mem image, kiln_image_info *info);

/* The pixels that a command works on; NULL is the whole image. Axes are as in kiln_image_info. A
 * field that the command has no use for must be zero. */
typedef struct kiln_image_area {
    size_t struct_size;
    size_t origin[3];
    size_t region[3];      /* zero: all the rest along that axis */
    size_t destination[3]; /* the origin in the other image of a copy */
    size_t offset;         /* bytes before the first pixel, in host memory or a buffer */
    size_t row_pitch;      /* in host memory, the bytes of a step along y; zero: packed */
    size_t slice_pitch;    /* the same along z */
} kiln_image_area;

#define KILN_IMAGE_AREA(...) KILN_SIZED_(kiln_image_area, __VA_ARGS__)

/* `host_size` is the number of bytes at `host`. Bytes between the rows are left alone. */
KILN_API cl_int kiln_image_read(kiln *k, cl_mem image, void *host, size_t host_size,
                                const kiln_image_area *area, const kiln_when *when);
KILN_API cl_int kiln_image_write(kiln *k, cl_mem image, const void *host, size_t host_size,
                                 const kiln_image_area *area, const kiln_when *when);

/* `color` is red, green, blue and alpha, as a kernel would write them. For a format of integers,
 * a value that a channel cannot hold is CL_INVALID_VALUE. */
KILN_API cl_int kiln_image_fill(kiln *k, cl_mem image, const double color[4],
                                const kiln_image_area *area, const kiln_when *when);

/* The area's origin and region are the source's. Fails with CL_IMAGE_FORMAT_MISMATCH for two
 * formats, and CL_MEM_COPY_OVERLAP if the regions share a pixel. */
KILN_API cl_int kiln_image_copy(kiln *k, cl_mem destination, cl_mem source,
                                const kiln_image_area *area, const kiln_when *when);

/* The pixels in the buffer are packed, and start at the area's offset. */
KILN_API cl_int kiln_image_to_buffer(kiln *k, cl_mem buffer, cl_mem image,
                                     const kiln_image_area *area, const kiln_when *when);
KILN_API cl_int kiln_image_from_buffer(kiln *k, cl_mem image, cl_mem buffer,
                                       const kiln_image_area *area, const kiln_when *when);

/* Made by Kiln only; later releases add fields at the end. */
typedef struct kiln_image_mapping {
    void *pixels; /* the one at the area's origin */
    size_t region[3];
    size_t pixel_size, row_pitch, slice_pitch; /* the bytes of a step along x, y and z */
} kiln_image_mapping;

/* `access` is CL_MAP_READ, CL_MAP_WRITE, both (also for zero) or CL_MAP_WRITE_INVALIDATE_REGION.
 * The kiln owns the mapping, which keeps its image alive: kiln_release() and kiln_close() unmap it
 * and wait. The pixels of an asynchronous mapping may be used once its command is done. */
KILN_API const kiln_image_mapping *kiln_image_map(kiln *k, cl_mem image, cl_map_flags access,
                                                  const kiln_image_area *area,
                                                  const kiln_when *when);

/* Ends and frees a mapping; NULL is ignored. After a failure it still does, but blocks, ignores
 * the wait list and returns that failure. What this kiln has not mapped is CL_INVALID_VALUE. */
KILN_API cl_int kiln_image_unmap(kiln *k, const kiln_image_mapping *mapping, const kiln_when *when);

#endif
