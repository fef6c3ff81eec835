/* A tile on a GPU, for weights of any size and for the image's edges. A work-item keeps its sums in
 * registers: ROWS rows of VECTORS vectors. It reads each row of the input that the tile needs once,
 * in aligned vectors through the cache, and adds it into every sum that it touches. */
#if defined(NAME) && !IS_BOX

/* Each copy of this text has its own functions. */
#define add_row JOIN(NAME, _add_row)
#define add_segment JOIN(NAME, _add_segment)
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
        if (i < WINDOW(taps) / LANES)
            window.vectors[i] = load_vector(row, start + i * LANES, frame, is_at_edge);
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

INLINE void filter_tile(__global const IN *in, __global OUT *out, WEIGHTS_SPACE REAL *weights,
                        int x, int y, int8 frame, REAL4 balance, __global const PIXEL *image,
                        size_t image_pitch, bool is_at_edge)
{
    union tile_row sums[ROWS] = {0};
    int start = x - LEFT * CHANNELS - SKIPPED, top = y + FRAME_TOP(frame);
#pragma unroll 1
    for (int step = 0; step < TAPS_Y + ROWS - 1; step++) {
        int row = top + step;
        if (is_at_edge && (row = border_fold(row, FRAME_IN_ROWS(frame), FRAME_BORDER(frame))) < 0)
            continue;
        add_row(sums, in + row * FRAME_IN_PITCH(frame), start, weights, step, frame, is_at_edge);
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

#endif
