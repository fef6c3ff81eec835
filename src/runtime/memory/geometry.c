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
static cl_int check_axis(const struct rectangle_layout *layout, const size_t extent[3], int axis,
                         size_t limit, const char *name, struct error *error)
{
    if (layout->origin[axis] <= limit && extent[axis] <= limit - layout->origin[axis])
        return CL_SUCCESS;
    return error_set(error, CL_INVALID_VALUE,
                     "%s: %zu %s from %zu along %c pass the %zu that its %s pitch has room for",
                     name, extent[axis], units[axis], layout->origin[axis], "xyz"[axis], limit,
                     axis ? "slice" : "row");
}

static cl_int resolve_pitches(struct rectangle_layout *layout, const kiln_layout *given,
                              const size_t extent[3], const char *name, struct error *error)
{
    memcpy(layout->origin, given->origin, sizeof layout->origin);
    layout->row_pitch = given->row_pitch ? given->row_pitch : extent[0];
    layout->slice_pitch = given->slice_pitch;
    if (given->row_pitch && check_axis(layout, extent, 0, layout->row_pitch, name, error))
        return error->code;
    if (!layout->slice_pitch)
        return __builtin_mul_overflow(layout->row_pitch, extent[1], &layout->slice_pitch)
                   ? overflows(name, 1, error)
                   : CL_SUCCESS;
    if (layout->slice_pitch % layout->row_pitch)
        return error_set(error, CL_INVALID_VALUE,
                         "%s: the slice pitch %zu is not a multiple of the row pitch %zu", name,
                         layout->slice_pitch, layout->row_pitch);
    return check_axis(layout, extent, 1, layout->slice_pitch / layout->row_pitch, name, error);
}

static cl_int resolve_layout(struct rectangle_layout *layout, const kiln_layout *given,
                             const size_t extent[3], struct memory_bound bound, struct error *error)
{
    if (resolve_pitches(layout, given, extent, bound.name, error))
        return error->code;
    const size_t pitches[] = {1, layout->row_pitch, layout->slice_pitch};
    size_t end = 1;
    for (int axis = 0; axis < 3; axis++) {
        size_t last;
        if (__builtin_add_overflow(layout->origin[axis], extent[axis] - 1, &last) ||
            __builtin_mul_overflow(last, pitches[axis], &last) ||
            __builtin_add_overflow(end, last, &end))
            return overflows(bound.name, axis, error);
        if (end > bound.size)
            return error_set(error, CL_INVALID_VALUE,
                             "%s: %zu %s from %zu along %c end at byte %zu, but it has %zu",
                             bound.name, extent[axis], units[axis], layout->origin[axis],
                             "xyz"[axis], end, bound.size);
        layout->start += layout->origin[axis] * pitches[axis];
    }
    return CL_SUCCESS;
}

cl_int geometry_resolve(struct geometry *geometry, const kiln_rectangle *given,
                        struct memory_bound to, struct memory_bound from, struct error *error)
{
    kiln_rectangle own;
    *geometry = (struct geometry){0};
    if (!given)
        return error_set(error, CL_INVALID_VALUE, "the rectangle is NULL");
    if (sized_read(&own, sizeof own, given, SIZE_THROUGH(kiln_rectangle, to), error))
        return error->code;
    /* A zero number of slices is refused, since the caller probably left the last numbers out. */
    if (own.extent[0] && !own.extent[2])
        return error_set(error, CL_INVALID_VALUE, "the extent along %c is 0; an unused axis has 1",
                         own.extent[1] ? 'z' : 'y');
    if (!own.extent[0] || !own.extent[1])
        return CL_SUCCESS;
    memcpy(geometry->extent, own.extent, sizeof own.extent);
    if (resolve_layout(&geometry->from, &own.from, own.extent, from, error) ||
        resolve_layout(&geometry->to, &own.to, own.extent, to, error))
        return error->code;
    geometry->bytes = own.extent[0] * own.extent[1] * own.extent[2];
    return CL_SUCCESS;
}

static bool is_packed(const struct rectangle_layout *layout, const size_t extent[3])
{
    return (extent[1] == 1 || layout->row_pitch == extent[0]) &&
           (extent[2] == 1 || layout->slice_pitch == extent[0] * extent[1]);
}

bool geometry_is_linear(const struct geometry *geometry)
{
    return is_packed(&geometry->from, geometry->extent) &&
           is_packed(&geometry->to, geometry->extent);
}

/* The same within one slice. Only the two rows nearest to `distance` can overlap. */
static bool slice_overlaps_when_shifted(const struct geometry *geometry, size_t distance)
{
    size_t pitch = geometry->from.row_pitch, rows = distance / pitch, rest = distance % pitch;
    return (rows < geometry->extent[1] && rest < geometry->extent[0]) ||
           (rows + 1 < geometry->extent[1] && pitch - rest < geometry->extent[0]);
}

/* Whether the rectangle shares a byte with itself moved by `distance` bytes. */
static bool overlaps_when_shifted(const struct geometry *geometry, size_t distance)
{
    size_t pitch = geometry->from.slice_pitch, slices = distance / pitch, rest = distance % pitch;
    return (slices < geometry->extent[2] && slice_overlaps_when_shifted(geometry, rest)) ||
           (slices + 1 < geometry->extent[2] &&
            slice_overlaps_when_shifted(geometry, pitch - rest));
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
    if (overlaps_when_shifted(geometry, first > second ? first - second : second - first))
        return error_set(error, CL_MEM_COPY_OVERLAP,
                         "the source at byte %zu and the destination at byte %zu of one buffer "
                         "overlap",
                         first, second);
    return CL_SUCCESS;
}
