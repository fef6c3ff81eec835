/* Loading and storing a vector of a row on a GPU, for the kernels of one pass. */
#ifdef NAME

/* Each copy of this text has its own functions. */
#define gather JOIN(NAME, _gather)
#define load_vector JOIN(NAME, _load_vector)
#define load_own JOIN(NAME, _load_own)
#define store_vector JOIN(NAME, _store_vector)

/* Not inlined: it is rare, and would be copied for each vector of a window. */
static __attribute__((noinline)) reals gather(__global const IN *row, int start, int8 frame)
{
    REAL elements[LANES];
    start &= -LANES; /* as it is; this shows the compiler which elements share a pixel */
#pragma unroll
    for (int i = 0; i < LANES; i++) {
        int position = fold_element(start + i, frame);
        elements[i] = position < 0 ? 0 : row[position];
    }
    return load_lanes(0, elements);
}

INLINE reals load_vector(__global const IN *row, int start, int8 frame, bool is_at_edge)
{
    reals pixels;
    if (is_at_edge && (start < 0 || start + LANES > FRAME_LENGTH(frame)))
        pixels = gather(row, start, frame);
    else
#if IS_FIRST
        pixels = load_pixels(row + start);
#elif IS_ALIGNED
        pixels = *(__global const reals *)(row + start);
#else
        pixels = load_lanes(0, row + start);
#endif
    return IS_FIRST ? weigh_vector(pixels) : pixels;
}

INLINE reals load_own(__global const PIXEL *row, int start, int8 frame, bool is_at_edge)
{
    if (is_at_edge && start + LANES > FRAME_LENGTH(frame)) {
        PIXEL elements[LANES];
#pragma unroll
        for (int i = 0; i < LANES; i++)
            elements[i] = start + i < FRAME_LENGTH(frame) ? row[start + i] : 0;
        return to_reals(load_lanes(0, elements));
    }
    return load_pixels(row + start);
}

INLINE void store_vector(reals sums, __global const PIXEL *own_row, __global OUT *row, int start,
                         int8 frame, REAL4 balance, bool is_at_edge)
{
#if IS_LAST && (WEIGHTS_BY_ALPHA || KEEPS_ALPHA)
    sums =
        finish(sums, needs_own(balance) ? load_own(own_row, start, frame, is_at_edge) : 0, balance);
#endif
    if (IS_ALIGNED && (!is_at_edge || start + LANES <= FRAME_LENGTH(frame))) {
#if IS_LAST
        store_results(sums, row + start);
#else
        *(__global reals *)(row + start) = sums;
#endif
        return;
    }
    union {
        VECTOR_OF(OUT) vector;
        OUT elements[LANES];
    } result = {TO_OUT(sums)};
#pragma unroll
    for (int i = 0; i < LANES; i++)
        if (!is_at_edge || start + i < FRAME_LENGTH(frame))
            row[start + i] = result.elements[i];
}

#endif
