/* Checks the pixels that an image command works on against the image and the other operand. */
#include "runtime/image/area.h"

#include "runtime/image/format.h"
#include "runtime/memory/memory.h"

cl_int area_describe_image(kiln *k, const char *operation, const char *role, cl_mem image,
                           kiln_image_info *info)
{
    *info = (kiln_image_info){0};
    const struct image_type *type = image ? format_type_of(image) : NULL;
    if (!type)
        return state_fail(k, operation, CL_INVALID_MEM_OBJECT, "the %s is %s", role,
                          image ? "a buffer, not an image" : "NULL");
    static const cl_image_info axes[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH};
    info->type = type->code;
    cl_int status =
        clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof info->format, &info->format, NULL);
    if (!status)
        status =
            clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof(size_t), &info->pixel_size, NULL);
    for (size_t i = 0; i < 3 && !status; i++) {
        bool is_layers = type->limits[i] == CL_DEVICE_IMAGE_MAX_ARRAY_SIZE;
        info->extent[i] = 1;
        if (type->limits[i])
            status = clGetImageInfo(image, is_layers ? CL_IMAGE_ARRAY_SIZE : axes[i],
                                    sizeof(size_t), &info->extent[i], NULL);
    }
    return state_check_call(k, operation, status, "clGetImageInfo");
}

cl_int area_check_inside(kiln *k, const struct image_area *area, const char *role,
                         const kiln_image_info *image, const size_t origin[3])
{
    for (size_t i = 0; i < 3; i++) {
        size_t extent = image->extent[i], region = area->part.region[i];
        if (origin[i] >= extent)
            return state_fail(k, area->command.operation, CL_INVALID_VALUE,
                              "the origin %zu along %c is outside the %s, which has %zu", origin[i],
                              "xyz"[i], role, extent);
        if (region > extent - origin[i])
            return state_fail(k, area->command.operation, CL_INVALID_VALUE,
                              "%zu pixels from %zu along %c pass the end of the %s, which has %zu",
                              region, origin[i], "xyz"[i], role, extent);
    }
    return CL_SUCCESS;
}

/* Ignoring a field would move other pixels than the caller means. */
static const char *find_misplaced_field(const kiln_image_area *part, enum area_use use)
{
    if (use != AREA_WITH_HOST && (part->row_pitch || part->slice_pitch))
        return "pitches are only for host memory";
    if (use != AREA_WITH_HOST && use != AREA_WITH_BUFFER && part->offset)
        return "offset is only for host memory and buffers";
    if (use != AREA_WITH_IMAGE &&
        (part->destination[0] || part->destination[1] || part->destination[2]))
        return "destination is only for copies between images";
    return NULL;
}

cl_int area_begin(kiln *k, struct image_area *area, cl_mem image, const kiln_image_area *given,
                  const kiln_when *when)
{
    const char *operation = area->command.operation;
    const char *role = area->use == AREA_WITH_IMAGE ? "source" : "image";
    kiln_image_area *part = &area->part;
    if (command_begin(k, &area->command, when) ||
        format_require_images(k, operation, area->command.device) ||
        area_describe_image(k, operation, role, image, &area->image) ||
        memory_check_available(k, operation, "the image", image))
        return kiln_status(k);
    if (state_read_sized(k, operation, part, sizeof *part, given,
                         SIZE_THROUGH(kiln_image_area, slice_pitch)))
        return kiln_status(k);
    const char *misplaced = find_misplaced_field(part, area->use);
    if (misplaced)
        return state_fail(k, operation, CL_INVALID_VALUE, "the area's %s", misplaced);
    area->command.bytes = area->image.pixel_size;
    for (size_t i = 0; i < 3; i++) {
        if (!part->region[i] && part->origin[i] < area->image.extent[i])
            part->region[i] = area->image.extent[i] - part->origin[i];
        area->command.bytes *= part->region[i];
    }
    return area_check_inside(k, area, role, &area->image, part->origin);
}

cl_int area_check_memory(kiln *k, struct image_area *area, const char *role, size_t size)
{
    const char *operation = area->command.operation;
    kiln_image_area *part = &area->part;
    size_t *const pitches[] = {&area->image.pixel_size, &part->row_pitch, &part->slice_pitch};
    size_t packed = area->image.pixel_size, end = part->offset;
    for (size_t i = 0; i < 3; i++) {
        size_t pitch = *pitches[i] = *pitches[i] ? *pitches[i] : packed;
        if (pitch < packed)
            return state_fail(k, operation, CL_INVALID_VALUE,
                              "the %s's pitch along %c is %zu bytes, but a %s takes %zu", role,
                              "xyz"[i], pitch, i == 1 ? "row" : "slice", packed);
        /* No padding is needed after the last row or slice. */
        if (__builtin_mul_overflow(pitch, part->region[i], &packed) ||
            __builtin_add_overflow(end, i ? packed - pitch : packed, &end))
            return state_fail(k, operation, CL_INVALID_VALUE,
                              "the %s's offset or pitch overflows along %c", role, "xyz"[i]);
    }
    if (end <= size)
        return CL_SUCCESS;
    size_t row_end = part->offset + area->image.pixel_size * part->region[0];
    size_t slice_end = row_end + part->row_pitch * (part->region[1] - 1);
    return state_fail(k, operation, CL_INVALID_VALUE,
                      "%zu x %zu x %zu pixels need %zu bytes, but the %s has %zu and ends along %c",
                      part->region[0], part->region[1], part->region[2], end, role, size,
                      "xyz"[(row_end <= size) + (slice_end <= size)]);
}
