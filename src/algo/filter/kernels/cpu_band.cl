/* A band on a CPU, for any weights. A work-item goes down it, at most SPAN elements wide. It
 * turns each row into REALs once, with its border, in a ring of lines that stays in the cache. The
 * sums then know of no type and no edge: they are made ROWS rows by VECTORS vectors at a time, in
 * registers. Fused, a row is filtered across on its way into the ring. */
#if defined(NAME) && !IS_BOX

/* Each copy of this text has its own functions. */
#define add_line JOIN(NAME, _add_line)
#define add_lines JOIN(NAME, _add_lines)
#define fetch_early JOIN(NAME, _fetch_early)
#define stage_row JOIN(NAME, _stage_row)

#define VECTORS TILING(VECTORS)
#define ROWS TILING(ROWS) /* at most TAPS_Y */
#define TILE (VECTORS * LANES)
#define RING RING_LINES(TAPS_Y, ROWS)

/* Adds a line into the rows of sums from `first` to `last`. `weights` are for row 0, and each later
 * row takes those `pitch` before. */
INLINE void add_line(reals sums[ROWS][VECTORS], int first, int last, __global const REAL *line,
                     WEIGHTS_SPACE REAL *weights, int taps, int pitch)
{
#pragma unroll 16
    for (int tap = 0; tap < taps; tap++) {
#pragma unroll
        for (int i = 0; i < VECTORS; i++) {
            reals pixels = load_lanes(i, line + tap * CHANNELS);
#pragma unroll
            for (int y = 0; y < ROWS; y++)
                if (y >= first && y <= last)
                    sums[y][i] += weights[tap - y * pitch] * pixels;
        }
    }
}

INLINE void stage_row(__global REAL *ring, int slot, __global const IN *in, int y, int x, int count,
                      WEIGHTS_SPACE REAL *weights, int8 frame)
{
    __global REAL *line = ring + slot * LINE, *plain = IS_FUSED ? ring + RING * LINE : line;
    int row = border_fold(y, FRAME_IN_ROWS(frame), FRAME_BORDER(frame));
    if (row < 0) {
        for (int i = 0; i < count + HALO; i++)
            line[i] = 0;
        return;
    }
    convert_row(plain, in + row * FRAME_IN_PITCH(frame), x - LEFT * CHANNELS, count + HALO, 1,
                frame);
    for (int at = 0; IS_FUSED && at < count; at += TILE) {
        reals sums[ROWS][VECTORS] = {0};
        add_line(sums, 0, 0, plain + at, weights, TAPS_X, 0);
#pragma unroll
        for (int i = 0; i < VECTORS; i++)
            store_lanes(sums[0][i], i, line + at);
    }
}

/* `slot` has the top line. The first and last lines reach only some of the rows. */
INLINE void add_lines(reals sums[ROWS][VECTORS], __global const REAL *ring, int slot,
                      WEIGHTS_SPACE REAL *weights)
{
    const int taps = IS_FUSED ? 1 : TAPS_X, pitch = IS_FUSED ? 1 : WEIGHTS_PITCH;
    weights += IS_FUSED ? WEIGHTS_PITCH : 0;
#define ADD_LINE(first, last)                                                                      \
    add_line(sums, first, last, ring + slot * LINE, weights, taps, pitch), weights += pitch,       \
        slot = slot + 1 == RING ? 0 : slot + 1
#pragma unroll
    for (int last = 0; last < ROWS - 1; last++)
        ADD_LINE(0, last);
#pragma unroll 1
    for (int step = ROWS - 1; step < TAPS_Y; step++)
        ADD_LINE(0, ROWS - 1);
#pragma unroll
    for (int first = 1; first < ROWS; first++)
        ADD_LINE(first, ROWS - 1);
}

INLINE void fetch_early(__global const IN *rows, int8 frame)
{
#pragma unroll
    for (int j = 0; j < ROWS; j++)
#pragma unroll
        for (int i = 0; i < TILE; i += 64 / sizeof(IN))
            fetch_line(rows + j * FRAME_IN_PITCH(frame) + i);
}

INLINE void filter_band(__global const IN *in, __global OUT *out, WEIGHTS_SPACE REAL *weights,
                        __global REAL *ring, int x, int top, int end, int phase, int8 frame,
                        REAL4 balance)
{
    int length = min(SPAN, FRAME_LENGTH(frame) - x), count = ROUND_UP(length, TILE);
    for (int y = top, staged = 0; y < end; y += ROWS) {
        for (; staged < y - top + RING; staged++)
            stage_row(ring, staged % RING, in, top + FRAME_TOP(frame) + staged, x, count, weights,
                      frame);
        __global OUT *row = out + y * FRAME_OUT_PITCH(frame) + x;
        __global const IN *own = in + (y + FRAME_OWN(frame)) * FRAME_IN_PITCH(frame) + x;
        int next_row =
            clamp(top + FRAME_TOP(frame) + staged, 0, max(FRAME_IN_ROWS(frame) - ROWS, 0));
        __global const IN *coming = in + next_row * FRAME_IN_PITCH(frame) + x;
        for (int at = 0, slot = (y - top) % RING; at < count; at += TILE) {
            fetch_early(coming + at, frame);
            reals sums[ROWS][VECTORS] = {0};
            add_lines(sums, ring + at, slot, weights);
#pragma unroll
            for (int j = 0; j < ROWS; j++)
#pragma unroll
                for (int i = 0; i < VECTORS; i++)
                    store_vector(sums[j][i], own + j * FRAME_IN_PITCH(frame) + at + i * LANES,
                                 row + j * FRAME_OUT_PITCH(frame) + at + i * LANES,
                                 y + j < end ? length - at - i * LANES : 0, balance);
        }
    }
}

#endif
