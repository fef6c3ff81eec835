/* Types and sums that all the solver's kernels use.
 *
 * REAL is the solver's type, SUM the type that a row is added up in, WIDTH the lanes of a vector
 * and GROUP the size of a work-group, which is 1 on a CPU. Every sum has a fixed order, and nothing
 * is atomic, so results repeat bit for bit. */

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define INLINE static inline __attribute__((always_inline))
#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))

/* Kernels' parameters have these types. As typedefs they would cost a build a second compile. */
#define real REAL
#define sum SUM
#define reals JOIN(REAL, WIDTH)

typedef JOIN(REAL, 2) pair;
typedef JOIN(SUM, WIDTH) sums;

#define load_reals JOIN(vload, WIDTH)
#define to_sums JOIN(convert_, JOIN(SUM, WIDTH))

#define FOLD_2(f, v) f((v).lo, (v).hi)
#define FOLD_4(f, v) FOLD_2(f, f((v).lo, (v).hi))
#define FOLD_8(f, v) FOLD_4(f, f((v).lo, (v).hi))
#define FOLD_16(f, v) FOLD_8(f, f((v).lo, (v).hi))
#define PLUS(a, b) ((a) + (b))
#define add_lanes(v) JOIN(FOLD_, WIDTH)(PLUS, v)
#define largest_lane(v) JOIN(FOLD_, WIDTH)(fmax, v)

/* The kernels' `shape` argument. A unit is a block of CSR rows, a few dense rows, or GROUP times
 * WIDTH elements of a vector. */
#define SHAPE_N(shape) (shape).x
#define SHAPE_PITCH(shape) (shape).y
#define SHAPE_UNITS(shape) (shape).z
#define SHAPE_UNITS_PER_GROUP(shape) (shape).w

INLINE size_t padded(uint n)
{
    return (n + VECTOR_PADDING - 1) / VECTOR_PADDING * VECTOR_PADDING;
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

/* Adds up the values of each `lanes` neighbours, a power of two, for the first of them. */
INLINE sum add_neighbours(sum own, uint lanes, __local sum *scratch)
{
    uint item = get_local_id(0), lane = item & (lanes - 1);
    for (uint span = lanes / 2; span > 0; span /= 2) {
        if (lane >= span && lane < 2 * span)
            scratch[item] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < span)
            own += scratch[item + span];
    }
    return own;
}
