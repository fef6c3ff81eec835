/* Image types and pixel formats, and which of them a device has. */
#include "runtime/image/format.h"

#include "runtime/memory/flags.h"
#include "runtime/owned.h"

#include <stdio.h>
#include <stdlib.h>

#define WIDTH CL_DEVICE_IMAGE2D_MAX_WIDTH
#define HEIGHT CL_DEVICE_IMAGE2D_MAX_HEIGHT
#define LAYERS CL_DEVICE_IMAGE_MAX_ARRAY_SIZE

/* clang-format off */
#define NAMED(code) #code, code

static const struct image_type types[] = {
    {CL_MEM_OBJECT_IMAGE1D, {WIDTH}, "1D image", "image1d_t"},
    {CL_MEM_OBJECT_IMAGE2D, {WIDTH, HEIGHT}, "2D image", "image2d_t"},
    {CL_MEM_OBJECT_IMAGE3D,
     {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH},
     "3D image", "image3d_t"},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, {WIDTH, LAYERS}, "1D image array", "image1d_array_t"},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, {WIDTH, HEIGHT, LAYERS}, "2D image array", "image2d_array_t"},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER,
     {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE},
     "1D image buffer", "image1d_buffer_t"},
};

static const struct channel_order {
    const char *name;
    cl_channel_order code;
    unsigned channels; /* padding included */
} orders[] = {
    {NAMED(CL_R), 1}, {NAMED(CL_A), 1}, {NAMED(CL_INTENSITY), 1}, {NAMED(CL_LUMINANCE), 1},
    {NAMED(CL_DEPTH), 1}, {NAMED(CL_RG), 2}, {NAMED(CL_RA), 2}, {NAMED(CL_Rx), 2},
    {NAMED(CL_RGB), 3}, {NAMED(CL_RGx), 3}, {NAMED(CL_sRGB), 3}, {NAMED(CL_RGBA), 4},
    {NAMED(CL_BGRA), 4}, {NAMED(CL_ARGB), 4}, {NAMED(CL_ABGR), 4}, {NAMED(CL_RGBx), 4},
    {NAMED(CL_sRGBx), 4}, {NAMED(CL_sRGBA), 4}, {NAMED(CL_sBGRA), 4},
};

static const struct channel {
    const char *name;
    cl_channel_type code;
    unsigned size; /* of the whole pixel, if that is packed */
    enum { REAL, SIGNED, UNSIGNED, PACKED_RGB, PACKED_RGBA } kind;
} channels[] = {
    {NAMED(CL_SNORM_INT8), 1, REAL}, {NAMED(CL_SNORM_INT16), 2, REAL},
    {NAMED(CL_UNORM_INT8), 1, REAL}, {NAMED(CL_UNORM_INT16), 2, REAL},
    {NAMED(CL_HALF_FLOAT), 2, REAL}, {NAMED(CL_FLOAT), 4, REAL},
    {NAMED(CL_SIGNED_INT8), 1, SIGNED}, {NAMED(CL_UNSIGNED_INT8), 1, UNSIGNED},
    {NAMED(CL_SIGNED_INT16), 2, SIGNED}, {NAMED(CL_UNSIGNED_INT16), 2, UNSIGNED},
    {NAMED(CL_SIGNED_INT32), 4, SIGNED}, {NAMED(CL_UNSIGNED_INT32), 4, UNSIGNED},
    {NAMED(CL_UNORM_SHORT_565), 2, PACKED_RGB}, {NAMED(CL_UNORM_SHORT_555), 2, PACKED_RGB},
    {NAMED(CL_UNORM_INT_101010), 4, PACKED_RGB}, {NAMED(CL_UNORM_INT_101010_2), 4, PACKED_RGBA},
};
/* clang-format on */

const struct image_type *format_find_type(cl_mem_object_type code)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].code == code)
            return &types[i];
    return NULL;
}

const struct image_type *format_type_of(cl_mem image)
{
    cl_mem_object_type code = 0;
    clGetMemObjectInfo(image, CL_MEM_TYPE, sizeof code, &code, NULL);
    return format_find_type(code);
}

bool format_fits(cl_mem image, const char *parameter_name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(types[i].parameter_name, parameter_name) == 0)
            return format_type_of(image) == &types[i];
    return true;
}

static const struct channel_order *find_order(cl_image_format format)
{
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i].code == format.image_channel_order)
            return &orders[i];
    return NULL;
}

static const struct channel *find_channel(cl_image_format format)
{
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        if (channels[i].code == format.image_channel_data_type)
            return &channels[i];
    return NULL;
}

size_t kiln_pixel_size(cl_image_format format)
{
    const struct channel_order *order = find_order(format);
    const struct channel *channel = find_channel(format);
    if (!order || !channel)
        return 0;
    if (channel->kind == PACKED_RGB)
        return order->code == CL_RGB || order->code == CL_RGBx ? channel->size : 0;
    if (channel->kind == PACKED_RGBA)
        return order->code == CL_RGBA ? channel->size : 0;
    return (size_t)order->channels * channel->size;
}

kiln_format_name kiln_image_format_name(cl_image_format format)
{
    const struct channel_order *order = find_order(format);
    const struct channel *channel = find_channel(format);
    char numbers[2][12];
    snprintf(numbers[0], sizeof *numbers, "0x%x", format.image_channel_order);
    snprintf(numbers[1], sizeof *numbers, "0x%x", format.image_channel_data_type);
    kiln_format_name name = {0};
    snprintf(name.text, sizeof name.text, "%s/%s", order ? order->name : numbers[0],
             channel ? channel->name : numbers[1]);
    return name;
}

cl_int format_convert_color(kiln *k, const char *operation, cl_image_format format,
                            const double *color, union fill_color *converted)
{
    if (!color)
        return state_fail(k, operation, CL_INVALID_VALUE, "the color is NULL");
    const struct channel *channel = find_channel(format);
    if (!channel || (channel->kind != SIGNED && channel->kind != UNSIGNED)) {
        for (size_t i = 0; i < 4; i++)
            converted->floats[i] = (cl_float)color[i];
        return CL_SUCCESS;
    }
    double values = (double)(UINT64_C(1) << 8 * channel->size);
    double least = channel->kind == SIGNED ? -values / 2 : 0, most = least + values - 1;
    for (size_t i = 0; i < 4; i++) {
        if (!(color[i] >= least && color[i] <= most) || color[i] != (double)(int64_t)color[i])
            return state_fail(k, operation, CL_INVALID_VALUE,
                              "%s holds whole numbers from %.0f to %.0f, but the color has %.15g",
                              channel->name, least, most, color[i]);
        converted->integers[i] = (cl_uint)(int64_t)color[i];
    }
    return CL_SUCCESS;
}

static bool has_images(const kiln_device_info *device)
{
    cl_bool answer = CL_FALSE;
    clGetDeviceInfo(device->id, CL_DEVICE_IMAGE_SUPPORT, sizeof answer, &answer, NULL);
    return answer;
}

cl_int format_require_images(kiln *k, const char *operation, const kiln_device_info *device)
{
    if (has_images(device))
        return CL_SUCCESS;
    return state_fail(k, operation, CL_INVALID_OPERATION, "%s has no images or samplers",
                      device->name);
}

struct format_list {
    struct owned owned;
    cl_uint count;
    cl_image_format formats[]; /* followed by one that is all zeros */
};

/* For free(); NULL on failure. */
static struct format_list *list_formats(kiln *k, const char *operation, cl_mem_object_type type,
                                        cl_mem_flags access)
{
    if (state_check(k) || flags_check_kernel_access(k, operation, &access))
        return NULL;
    if (!format_find_type(type)) {
        state_fail(k, operation, CL_INVALID_VALUE,
                   "0x%x is no image type, such as CL_MEM_OBJECT_IMAGE2D", type);
        return NULL;
    }
    cl_uint count = 0;
    cl_int status = CL_SUCCESS;
    if (has_images(k->device))
        status = clGetSupportedImageFormats(kiln_context(k), access, type, 0, NULL, &count);
    struct format_list *list = calloc(1, sizeof *list + (count + 1UL) * sizeof *list->formats);
    if (!list) {
        state_out_of_memory(k, operation);
        return NULL;
    }
    list->count = count;
    if (!status && count)
        status =
            clGetSupportedImageFormats(kiln_context(k), access, type, count, list->formats, NULL);
    if (!state_check_call(k, operation, status, "clGetSupportedImageFormats"))
        return list;
    free(list);
    return NULL;
}

const cl_image_format *kiln_image_formats(kiln *k, cl_mem_object_type type, cl_mem_flags access,
                                          size_t *count)
{
    static const struct owned_kind list_kind = {0};
    if (count)
        *count = 0;
    struct format_list *list = list_formats(k, __func__, type, access);
    if (!list)
        return NULL;
    list->owned = (struct owned){.handle = list->formats, .kind = &list_kind};
    if (owned_add(k, __func__, &list->owned))
        return NULL;
    if (count)
        *count = list->count;
    return list->formats;
}

static bool is_listed(kiln *k, const char *operation, cl_mem_object_type type, cl_mem_flags access,
                      cl_image_format format)
{
    struct format_list *list = list_formats(k, operation, type, access);
    bool found = false;
    for (cl_uint i = 0; list && i < list->count; i++)
        found |= format_equal(list->formats[i], format);
    free(list);
    return found;
}

bool kiln_image_format_supported(kiln *k, cl_mem_object_type type, cl_mem_flags access,
                                 cl_image_format format)
{
    return is_listed(k, __func__, type, access, format);
}

cl_int format_require(kiln *k, const char *operation, const struct image_type *type,
                      cl_mem_flags access, cl_image_format format)
{
    if (is_listed(k, operation, type->code, access, format) || kiln_status(k))
        return kiln_status(k);
    kiln_format_name name = kiln_image_format_name(format);
    if (!kiln_pixel_size(format))
        return state_fail(k, operation, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                          "OpenCL defines no format %s", name.text);
    return state_fail(k, operation, CL_IMAGE_FORMAT_NOT_SUPPORTED,
                      "%s lacks the format %s for a %s; kiln_image_formats lists those it has",
                      k->device->name, name.text, type->name);
}
