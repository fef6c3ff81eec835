/* What all the solver's kernels use, besides matrix/kernels/common.cl. */

/* The `shape` argument of the kernels for vectors. A unit is GROUP times WIDTH elements. */
#define SHAPE_N(shape) (shape).x
#define SHAPE_PITCH(shape) (shape).y
#define SHAPE_UNITS(shape) (shape).z
#define SHAPE_UNITS_PER_GROUP(shape) (shape).w

INLINE size_t padded(uint n)
{
    return (n + VECTOR_PADDING - 1) / VECTOR_PADDING * VECTOR_PADDING;
}

/* A work-item's part of each vector: from `first` to before `end`, in steps of GROUP. All count in
 * WIDTH elements. */
struct share {
    size_t stride, first, end;
};

INLINE struct share share_of(uint4 shape, uint group)
{
    size_t stride = padded(SHAPE_N(shape)) / WIDTH;
    size_t length = (size_t)SHAPE_UNITS_PER_GROUP(shape) * GROUP, start = group * length;
    return (struct share){stride, start + get_local_id(0), min(start + length, stride)};
}

INLINE __global pair *partials_of(__global struct control *control)
{
    return (__global pair *)(control + 1);
}

/* The first of a pair is always a sum; the second is a sum or a maximum. */
INLINE pair combine(pair a, pair b, bool keeps_largest)
{
    return (pair)(a.x + b.x, keeps_largest ? fmax(a.y, b.y) : a.y + b.y);
}

/* Of the first `count` work-items, a power of two. Only work-item 0 gets the result. */
INLINE pair combine_in_group(pair own, uint count, bool keeps_largest, __local pair *scratch)
{
#if GROUP > 1
    uint item = get_local_id(0);
    for (uint span = count / 2; span > 0; span /= 2) {
        if (item >= span && item < 2 * span)
            scratch[item] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < span)
            own = combine(own, scratch[item + span], keeps_largest);
    }
#endif
    return own;
}

/* This work-item's share of them. */
INLINE pair add_partials(__global const pair *partials, uint count, bool keeps_largest)
{
    pair own = 0;
#pragma unroll 4
    for (uint i = get_local_id(0); i < count; i += GROUP)
        own = combine(own, partials[i], keeps_largest);
    return own;
}
