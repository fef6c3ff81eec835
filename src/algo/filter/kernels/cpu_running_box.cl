/* A box of whole numbers on a CPU. Their sums are exact in 32 bits, so these can be running sums.
 * A work-item goes down a band of the image, as in cpu_band.cl. It adds a new row to the sums of
 * the columns, and subtracts an old one. A box is then a difference of two of their prefix sums,
 * which may wrap around. */
#if defined(NAME) && IS_BOX && BOX_SUMS_ARE_WHOLE

typedef VECTOR_OF(uint) uints;
#define to_uints JOIN(convert_, VECTOR_OF(uint))
#define LANE_NUMBERS_8 0, 1, 2, 3, 4, 5, 6, 7
#define LANE_NUMBERS_16 LANE_NUMBERS_8, 8, 9, 10, 11, 12, 13, 14, 15
#define LANE ((uints)(JOIN(LANE_NUMBERS_, LANES)))

/* For a vector that reaches beyond the row. `positions` are those of fold_element(). */
INLINE uints box_gather(__global const IN *row, __global const int *positions)
{
    uint elements[LANES];
#pragma unroll
    for (int i = 0; i < LANES; i++)
        elements[i] = row[max(positions[i], 0)];
    return load_lanes(0, positions) < 0 ? 0 : load_lanes(0, elements);
}

/* The prefix sums of each channel, which go on from those of the vector before. */
INLINE uints box_prefix_sums(uints values, uints before)
{
#pragma unroll
    for (uint step = CHANNELS; step < LANES; step *= 2)
        values += shuffle2((uints)0, values, LANE + (LANES - step));
    return values + shuffle(before, LANE % CHANNELS + (LANES - CHANNELS));
}

/* A few columns are quicker to add up than their prefix sums are to make. */
#define BOX_IS_NARROW (WIDTH <= 5)

INLINE reals box_sums(__global const uint *columns, __global const uint *prefix_sums)
{
#if BOX_IS_NARROW
    uints sums = 0;
#pragma unroll
    for (int i = 0; i < WIDTH; i++)
        sums += VECTOR_AT(uint, columns + i * CHANNELS);
#else
    uints sums = VECTOR_AT(uint, prefix_sums + HALO) - VECTOR_AT(uint, prefix_sums - CHANNELS);
#endif
    /* A signed number is quicker to convert. */
    return 1L * WIDTH * HEIGHT * PIXEL_MAX <= INT_MAX ? to_reals(JOIN(as_, VECTOR_OF(int))(sums))
                                                      : to_reals(sums);
}

INLINE void filter_band(__global const IN *in, __global OUT *out, WEIGHTS_SPACE REAL *weights,
                        __global REAL *lines, int x, int top, int end, int phase, int8 frame,
                        REAL4 balance)
{
    const REAL weight = weights[0];
    __global int *positions = (__global int *)lines;
    __global uints *columns = (__global uints *)(positions + LINE);
    __global uints *prefix_sums = columns + LINE / LANES + 1;
    int length = min(SPAN, FRAME_LENGTH(frame) - x), start = x - LEFT * CHANNELS;
    int vectors = (length + HALO + LANES - 1) / LANES;
    for (int i = 0; i < vectors * LANES; i++)
        positions[i] = fold_element(start + i, frame);
    for (int i = 0; i <= LINE / LANES; i++) /* and the zeros before the prefix sums */
        columns[i] = 0;

    for (int y = top - (HEIGHT - 1); y < end; y++) {
        int first = y + FRAME_TOP(frame), rows = FRAME_IN_ROWS(frame);
        int added = border_fold(first + HEIGHT - 1, rows, FRAME_BORDER(frame));
        int dropped = y > top ? border_fold(first - 1, rows, FRAME_BORDER(frame)) : -1;
        __global const IN *new_row = in + max(added, 0) * FRAME_IN_PITCH(frame);
        __global const IN *old_row = in + max(dropped, 0) * FRAME_IN_PITCH(frame);
        uints keep_new = added < 0 ? 0 : ~0u, keep_old = dropped < 0 ? 0 : ~0u;
        uints before = 0;
        for (long i = 0; i < vectors; i++) {
            long at = start + i * LANES;
            uints new_pixels, old_pixels;
            if (at >= 0 && at + LANES <= FRAME_LENGTH(frame)) {
                new_pixels = to_uints(VECTOR_AT(IN, new_row + at));
                old_pixels = to_uints(VECTOR_AT(IN, old_row + at));
            } else {
                new_pixels = box_gather(new_row, positions + i * LANES);
                old_pixels = box_gather(old_row, positions + i * LANES);
            }
            columns[i] += (new_pixels & keep_new) - (old_pixels & keep_old);
            if (!BOX_IS_NARROW)
                prefix_sums[i] = before = box_prefix_sums(columns[i], before);
        }
        __global const IN *own = in + (y + FRAME_OWN(frame)) * FRAME_IN_PITCH(frame) + x;
        __global OUT *row = out + y * FRAME_OUT_PITCH(frame) + x;
        for (long at = 0; y >= top && at < length; at += LANES) {
            fetch_line(new_row + FRAME_IN_PITCH(frame) + x + at);
            reals sums = box_sums((__global uint *)columns + at, (__global uint *)prefix_sums + at);
            store_vector(sums * weight, own + at, row + at, length - at, balance);
        }
    }
}

#endif
