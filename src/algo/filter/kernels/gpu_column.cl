/* A column on a GPU, for small weights away from the image's edges. A work-item goes down it, and
 * keeps the sums of the TAPS_Y rows that are under way in registers. Each row of the input is read
 * once, and finishes the oldest of them. The others move up as they get their first product, which
 * costs nothing. The sums have the same order as in a tile. */
#if defined(NAME) && !IS_BOX

#define column_weights JOIN(NAME, _column_weights)
#define fetch_early JOIN(NAME, _fetch_early)
#define load_window JOIN(NAME, _load_window)
#define filter_column JOIN(NAME, _filter_column)

/* As an argument they have fixed addresses, and so need neither registers nor loads. They are not
 * padded. */
struct column_weights {
    REAL values[TILING(IN_COLUMNS) ? IS_FUSED ? TAPS_X + TAPS_Y : TAPS_X * TAPS_Y : 1];
};

#if TILING(IN_COLUMNS)

#define AHEAD 4 /* rows that are on their way to the cache */

/* Near its ends, a column has sums for rows that are not its own. Large weights skip those, with a
 * branch for so many rows of sums. */
#define SKIPPED_TOGETHER (IS_FUSED || TAPS_X * TAPS_Y < 100 ? TAPS_Y : LANES == 8 ? 3 : 1)

INLINE void fetch_early(__global const IN *first)
{
#if USES_PTX
    if (TILING(TURNS))
        asm volatile("prefetch.global.L2 [%0];" : : "l"(first));
#endif
}

INLINE void load_window(packed_pixels *packed, __global const IN *first)
{
#pragma unroll
    for (int i = 0; i < WINDOW(TAPS_X) / LANES; i++)
        packed[i] = load_packed(first + i * LANES - LEFT * CHANNELS - SKIPPED);
}

INLINE void filter_column(__global const IN *in, __global OUT *out, struct column_weights weights,
                          int x, int y, int rows, int8 frame, REAL4 balance)
{
    const int steps = rows + TAPS_Y - 1;
    const size_t pitch = FRAME_IN_PITCH(frame);
    __global const IN *own = in + (y + FRAME_OWN(frame)) * pitch + x;
    in += (y + FRAME_TOP(frame)) * pitch + x;
    out += y * FRAME_OUT_PITCH(frame) + x;
#pragma unroll
    for (int step = 1; step < AHEAD; step++)
        if (step < steps)
            fetch_early(in + step * pitch);

    packed_pixels packed[WINDOW(TAPS_X) / LANES];
    load_window(packed, in);
    union tile_row sums[TAPS_Y + 1] = {0};
    uint wanted = 0; /* a bit for each row of sums */
#if !TILING(TURNS)
#pragma unroll
#elif TILING(TURNS) == 2
#pragma unroll 2
#else
#pragma unroll 1
#endif
    for (int step = 0; step < steps; step++, in += pitch) {
        union {
            reals vectors[WINDOW(TAPS_X) / LANES];
            REAL elements[WINDOW(TAPS_X)];
        } window;
#pragma unroll
        for (int i = 0; i < WINDOW(TAPS_X) / LANES; i++)
#if TILING(USES_DENORMALS)
            window.vectors[i] = unpack_denormals(packed[i]);
#else
            window.vectors[i] = weigh_vector(unpack_pixels(packed[i]));
#endif
        if (step + AHEAD < steps)
            fetch_early(in + AHEAD * pitch);

#if IS_FUSED
        union tile_row line = {0};
#pragma unroll
        for (int tap = 0; tap < TAPS_X; tap++)
#pragma unroll
            for (int i = 0; i < TILE; i++)
                line.elements[i] +=
                    weights.values[tap] * window.elements[SKIPPED + i + tap * CHANNELS];
#else
        wanted = wanted >> 1 | (step < rows) << (TAPS_Y - 1);
#pragma unroll
        for (int first = 0; first < TAPS_Y; first += SKIPPED_TOGETHER) {
            if (SKIPPED_TOGETHER < TAPS_Y && !(wanted >> first & ((1 << SKIPPED_TOGETHER) - 1)))
                continue;
#pragma unroll
            for (int tap = 0; tap < TAPS_X; tap++)
#pragma unroll
                for (int j = first; j < first + SKIPPED_TOGETHER; j++)
#pragma unroll
                    for (int i = 0; i < TILE; i++)
                        if (j < TAPS_Y)
                            sums[j].elements[i] = sums[tap ? j : j + 1].elements[i] +
                                                  weights.values[(TAPS_Y - 1 - j) * TAPS_X + tap] *
                                                      window.elements[SKIPPED + i + tap * CHANNELS];
        }
#endif
        /* The window's registers are free now, and the rest of the step hides the wait. */
        load_window(packed, step + 1 < steps ? in + pitch : in);
#if IS_FUSED
#pragma unroll
        for (int j = 0; j < TAPS_Y; j++)
#pragma unroll
            for (int i = 0; i < TILE; i++)
                sums[j].elements[i] = sums[j + 1].elements[i] +
                                      weights.values[TAPS_X + TAPS_Y - 1 - j] * line.elements[i];
#endif

        if (step >= TAPS_Y - 1) {
#pragma unroll
            for (int i = 0; i < VECTORS; i++)
                store_vector(sums[0].vectors[i] * (TILING(USES_DENORMALS) && !IS_FUSED
                                                       ? BALANCE_RESTORE(balance)
                                                       : 1),
                             own, out, i * LANES, frame, balance, false);
            own += pitch;
            out += FRAME_OUT_PITCH(frame);
        }
    }
}

#endif
#endif
