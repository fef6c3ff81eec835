/* The arithmetic of rectangles: pitches, bounds and overlap. */
#include "runtime/memory/geometry.h"

#include "base/sized.h"

static const char *const units[] = {"bytes", "rows", "slices"};

static cl_int overflows(const char *name, int axis, struct error *error)
{
    return error_set(error, CL_INVALID_VALUE, "%s: the offsets along %c overflow", name,
                     "xyz"[axis]);
}

/* Whether the rectangle ends within `limit` along an axis. */
static cl_int check_axis(const struct side *side, const size_t extent[3], int axis, size_t limit,
                         const char *name, struct error *error)
{
    if (side->origin[axis] <= limit && extent[axis] <= limit - side->origin[axis])
        return CL_SUCCESS;
    return error_set(error, CL_INVALID_VALUE,
                     "%s: %zu %s from %zu along %c pass the %zu that its %s pitch has room for",
                     name, extent[axis], units[axis], side->origin[axis], "xyz"[axis], limit,
                     axis ? "slice" : "row");
}

static cl_int resolve_pitches(struct side *side, const kiln_layout *layout, const size_t extent[3],
                              const char *name, struct error *error)
{
    memcpy(side->origin, layout->origin, sizeof side->origin);
    side->row_pitch = layout->row_pitch ? layout->row_pitch : extent[0];
    side->slice_pitch = layout->slice_pitch;
    if (layout->row_pitch && check_axis(side, extent, 0, side->row_pitch, name, error))
        return error->code;
    if (!side->slice_pitch)
        return __builtin_mul_overflow(side->row_pitch, extent[1], &side->slice_pitch)
                   ? overflows(name, 1, error)
                   : CL_SUCCESS;
    if (side->slice_pitch % side->row_pitch)
        return error_set(error, CL_INVALID_VALUE,
                         "%s: the slice pitch %zu is not a multiple of the row pitch %zu", name,
                         side->slice_pitch, side->row_pitch);
    return check_axis(side, extent, 1, side->slice_pitch / side->row_pitch, name, error);
}

static cl_int resolve_side(struct side *side, const kiln_layout *layout, const size_t extent[3],
                           struct room room, struct error *error)
{
    if (resolve_pitches(side, layout, extent, room.name, error))
        return error->code;
    const size_t pitches[] = {1, side->row_pitch, side->slice_pitch};
    size_t end = 1;
    for (int axis = 0; axis < 3; axis++) {
        size_t last;
        if (__builtin_add_overflow(side->origin[axis], extent[axis] - 1, &last) ||
            __builtin_mul_overflow(last, pitches[axis], &last) ||
            __builtin_add_overflow(end, last, &end))
            return overflows(room.name, axis, error);
        if (end > room.size)
            return error_set(error, CL_INVALID_VALUE,
                             "%s: %zu %s from %zu along %c end at byte %zu, but it has %zu",
                             room.name, extent[axis], units[axis], side->origin[axis], "xyz"[axis],
                             end, room.size);
        side->start += side->origin[axis] * pitches[axis];
    }
    return CL_SUCCESS;
}

cl_int geometry_resolve(struct geometry *geometry, const kiln_rectangle *given, struct room to,
                        struct room from, struct error *error)
{
    kiln_rectangle own;
    *geometry = (struct geometry){0};
    if (!given)
        return error_set(error, CL_INVALID_VALUE, "the rectangle is NULL");
    if (sized_read(&own, sizeof own, given, SIZE_THROUGH(kiln_rectangle, to), error))
        return error->code;
    /* Rows in no slices look just like an extent whose last numbers were left out. */
    if (own.extent[0] && !own.extent[2])
        return error_set(error, CL_INVALID_VALUE, "the extent along %c is 0; an unused axis has 1",
                         own.extent[1] ? 'z' : 'y');
    if (!own.extent[0] || !own.extent[1])
        return CL_SUCCESS;
    memcpy(geometry->extent, own.extent, sizeof own.extent);
    if (resolve_side(&geometry->from, &own.from, own.extent, from, error) ||
        resolve_side(&geometry->to, &own.to, own.extent, to, error))
        return error->code;
    geometry->bytes = own.extent[0] * own.extent[1] * own.extent[2];
    return CL_SUCCESS;
}

static bool is_packed(const struct side *side, const size_t extent[3])
{
    return (extent[1] == 1 || side->row_pitch == extent[0]) &&
           (extent[2] == 1 || side->slice_pitch == extent[0] * extent[1]);
}

bool geometry_is_linear(const struct geometry *geometry)
{
    return is_packed(&geometry->from, geometry->extent) &&
           is_packed(&geometry->to, geometry->extent);
}

/* The steps of `pitch` that come closest to `distance` are those on either side of it. */
static bool slice_meets_itself(const struct geometry *geometry, size_t distance)
{
    size_t pitch = geometry->from.row_pitch, rows = distance / pitch, rest = distance % pitch;
    return (rows < geometry->extent[1] && rest < geometry->extent[0]) ||
           (rows + 1 < geometry->extent[1] && pitch - rest < geometry->extent[0]);
}

/* Whether the rectangle shares a byte with itself moved by `distance` bytes. */
static bool meets_itself(const struct geometry *geometry, size_t distance)
{
    size_t pitch = geometry->from.slice_pitch, slices = distance / pitch, rest = distance % pitch;
    return (slices < geometry->extent[2] && slice_meets_itself(geometry, rest)) ||
           (slices + 1 < geometry->extent[2] && slice_meets_itself(geometry, pitch - rest));
}

cl_int geometry_check_overlap(const struct geometry *geometry, const struct operand *to,
                              const struct operand *from, struct error *error)
{
    if (operand_root(to) != operand_root(from) ||
        to->facts.origin >= from->facts.origin + from->facts.size ||
        from->facts.origin >= to->facts.origin + to->facts.size)
        return CL_SUCCESS;
    if (geometry->from.row_pitch != geometry->to.row_pitch ||
        geometry->from.slice_pitch != geometry->to.slice_pitch)
        return error_set(error, CL_INVALID_VALUE,
                         "the source and the destination are in one buffer, so their %s pitches "
                         "must be equal",
                         geometry->from.row_pitch != geometry->to.row_pitch ? "row" : "slice");
    size_t first = from->facts.origin + geometry->from.start;
    size_t second = to->facts.origin + geometry->to.start;
    if (meets_itself(geometry, first > second ? first - second : second - first))
        return error_set(error, CL_MEM_COPY_OVERLAP,
                         "the source at byte %zu and the destination at byte %zu of one buffer "
                         "overlap",
                         first, second);
    return CL_SUCCESS;
}
