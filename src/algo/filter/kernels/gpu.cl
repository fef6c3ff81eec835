/* The filter on a GPU. A work-item keeps the sums of a tile in registers: ROWS rows of VECTORS
 * vectors. It reads each row of the input that the tile needs once, in aligned vectors through the
 * cache, and adds it into every sum that it touches. There is no local memory and no barrier. */
#ifdef NAME

/* Each copy of this text has its own functions. */
#define add_row JOIN(NAME, _add_row)
#define add_segment JOIN(NAME, _add_segment)
#define gather JOIN(NAME, _gather)
#define load_vector JOIN(NAME, _load_vector)
#define load_own JOIN(NAME, _load_own)
#define store_vector JOIN(NAME, _store_vector)
#define filter_tile JOIN(NAME, _filter_tile)
#define tile_row JOIN(NAME, _tile_row)

#define VECTORS TILING(VECTORS)
#define ROWS TILING(ROWS)
#define TILE (VECTORS * LANES)

/* Wide weights go SEGMENT taps at a time, which keeps the window in registers and aligned. */
#define SEGMENT (CHANNELS == 1 ? 16 : 8)
#define SKIPPED (ROUND_UP(LEFT * CHANNELS, LANES) - LEFT * CHANNELS)
#define WINDOW(taps) ROUND_UP(SKIPPED + TILE + ((taps)-1) * CHANNELS, LANES)
#define LAST_SEGMENT ((TAPS_X - 1) / SEGMENT * SEGMENT)

union tile_row {
    reals vectors[VECTORS];
    REAL elements[TILE];
};

/* Not inlined: it is rare, and would be copied for each vector of a window. */
static __attribute__((noinline)) reals gather(__global const IN *row, int start, int8 frame)
{
    REAL elements[LANES];
#pragma unroll
    for (int i = 0; i < LANES; i++) {
        int position = fold_element(start + i, frame);
        elements[i] = position < 0 ? 0 : row[position];
    }
    return load_lanes(0, elements);
}

INLINE reals load_vector(__global const IN *row, int start, int8 frame, bool is_at_edge)
{
    if (is_at_edge && (start < 0 || start + LANES > FRAME_LENGTH(frame)))
        return gather(row, start, frame);
#if IS_ALIGNED
    return to_reals(*(__global const VECTOR_OF(IN) *)(row + start));
#else
    return to_reals(load_lanes(0, row + start));
#endif
}

/* Adds `taps` taps of the input's row number `step` into the sums. The first weight is for the
 * tile's top row at step 0. Fused, there is one row of weights and one of sums. */
INLINE void add_segment(union tile_row *sums, __global const IN *row, int start, int taps,
                        WEIGHTS_SPACE REAL *weights, int step, int8 frame, bool is_at_edge)
{
    union {
        reals vectors[WINDOW(SEGMENT) / LANES];
        REAL elements[WINDOW(SEGMENT)];
    } window;
#pragma unroll
    for (int i = 0; i < WINDOW(SEGMENT) / LANES; i++)
        if (i < WINDOW(taps) / LANES) {
            reals pixels = load_vector(row, start + i * LANES, frame, is_at_edge);
            window.vectors[i] = IS_FIRST ? weigh_vector(pixels) : pixels;
        }
#pragma unroll
    for (int y = 0; y < (IS_FUSED ? 1 : ROWS); y++) {
        if ((uint)(step - y) >= TAPS_Y)
            continue;
#pragma unroll
        for (int tap = 0; tap < SEGMENT; tap++) {
            if (tap >= taps)
                continue;
            REAL weight = weights[(step - y) * (FIRST_WEIGHT ? 1 : WEIGHTS_PITCH) + tap];
#pragma unroll
            for (int x = 0; x < TILE; x++)
                sums[y].elements[x] += weight * window.elements[SKIPPED + x + tap * CHANNELS];
        }
    }
}

INLINE void add_row(union tile_row *sums, __global const IN *row, int start,
                    WEIGHTS_SPACE REAL *weights, int step, int8 frame, bool is_at_edge)
{
    union tile_row line = {0}, *into = IS_FUSED ? &line : sums;
#pragma unroll 1
    for (int tap = 0; tap < LAST_SEGMENT; tap += SEGMENT)
        add_segment(into, row, start + tap * CHANNELS, SEGMENT, weights + tap, IS_FUSED ? 0 : step,
                    frame, is_at_edge);
    add_segment(into, row, start + LAST_SEGMENT * CHANNELS, TAPS_X - LAST_SEGMENT,
                weights + LAST_SEGMENT, IS_FUSED ? 0 : step, frame, is_at_edge);
#pragma unroll
    for (int y = 0; y < (IS_FUSED ? ROWS : 0); y++) {
        if ((uint)(step - y) >= TAPS_Y)
            continue;
#pragma unroll
        for (int i = 0; i < VECTORS; i++)
            sums[y].vectors[i] += weights[WEIGHTS_PITCH + step - y] * line.vectors[i];
    }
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
#if IS_ALIGNED
    return to_reals(*(__global const VECTOR_OF(PIXEL) *)(row + start));
#else
    return to_reals(load_lanes(0, row + start));
#endif
}

INLINE void store_vector(reals sums, __global const PIXEL *own_row, __global OUT *row, int start,
                         int8 frame, REAL4 balance, bool is_at_edge)
{
#if IS_LAST && (WEIGHTS_BY_ALPHA || KEEPS_ALPHA)
    sums =
        finish(sums, needs_own(balance) ? load_own(own_row, start, frame, is_at_edge) : 0, balance);
#endif
    union {
        VECTOR_OF(OUT) vector;
        OUT elements[LANES];
    } result = {TO_OUT(sums)};
    if (IS_ALIGNED && (!is_at_edge || start + LANES <= FRAME_LENGTH(frame))) {
        *(__global VECTOR_OF(OUT) *)(row + start) = result.vector;
        return;
    }
#pragma unroll
    for (int i = 0; i < LANES; i++)
        if (!is_at_edge || start + i < FRAME_LENGTH(frame))
            row[start + i] = result.elements[i];
}

INLINE void filter_tile(__global const IN *in, __global OUT *out, WEIGHTS_SPACE REAL *weights,
                        int x, int y, int8 frame, REAL4 balance, __global const PIXEL *image,
                        size_t image_pitch, bool is_at_edge)
{
    union tile_row sums[ROWS] = {0};
    int start = x - LEFT * CHANNELS - SKIPPED, top = y + FRAME_TOP(frame);
    if (is_at_edge) {
#pragma unroll 1
        for (int step = 0; step < TAPS_Y + ROWS - 1; step++) {
            int row = border_fold(top + step, FRAME_IN_ROWS(frame), FRAME_BORDER(frame));
            if (row >= 0)
                add_row(sums, in + row * FRAME_IN_PITCH(frame), start, weights, step, frame, true);
        }
    } else {
        __global const IN *row = in + top * FRAME_IN_PITCH(frame);
#if TILING(UNROLLS)
#pragma unroll
#else
#pragma unroll 1
#endif
        for (int step = 0; step < TAPS_Y + ROWS - 1; step++, row += FRAME_IN_PITCH(frame))
            add_row(sums, row, start, weights, step, frame, false);
    }
#pragma unroll
    for (int j = 0; j < ROWS; j++) {
        if (is_at_edge && y + j >= FRAME_OUT_ROWS(frame))
            continue;
#pragma unroll
        for (int i = 0; i < VECTORS; i++)
            store_vector(sums[j].vectors[i], image + (y + j + FRAME_OWN(frame)) * image_pitch,
                         out + (y + j) * FRAME_OUT_PITCH(frame), x + i * LANES, frame, balance,
                         is_at_edge);
    }
}

/* A whole group takes either the path that checks for edges or the quick one, so that its
 * work-items stay in step. `image` is what the first kernel read. */
__kernel __attribute__((reqd_work_group_size(TILING(GROUP_X) * TILING(GROUP_Y), 1, 1))) void
NAME(__global const IN *restrict in, __global OUT *restrict out, WEIGHTS_SPACE REAL4 *all_weights,
     int8 frame, REAL4 balance, uint groups_across, __global const PIXEL *image, uint image_pitch)
{
    const int width = TILING(GROUP_X) * TILE, height = TILING(GROUP_Y) * ROWS;
    uint group = get_group_id(0), item = get_local_id(0);
    int left = group % groups_across * width, top = group / groups_across * height;
    int x = left + item % TILING(GROUP_X) * TILE, y = top + item / TILING(GROUP_X) * ROWS;
    int first = left - LEFT * CHANNELS - SKIPPED;
    bool is_inside = first >= 0 && first + width - TILE + WINDOW(TAPS_X) <= FRAME_LENGTH(frame) &&
                     top + FRAME_TOP(frame) >= 0 && top + height <= FRAME_OUT_ROWS(frame) &&
                     top + FRAME_TOP(frame) + height + TAPS_Y - 1 <= FRAME_IN_ROWS(frame);
    WEIGHTS_SPACE REAL *weights = (WEIGHTS_SPACE REAL *)all_weights + FIRST_WEIGHT;
#if IS_FIRST
    image = in; /* so that the compiler knows that they are equal */
    image_pitch = FRAME_IN_PITCH(frame);
#endif
    if (is_inside)
        filter_tile(in, out, weights, x, y, frame, balance, image, image_pitch, false);
    else if (x < FRAME_LENGTH(frame) && y < FRAME_OUT_ROWS(frame))
        filter_tile(in, out, weights, x, y, frame, balance, image, image_pitch, true);
}

#endif
