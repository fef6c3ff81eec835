/* A box on a CPU; see box.h for the method. A work-item goes down a band of the image, as in
 * cpu_band.cl. It adds each row up across, and then into a ring that has one block of rows. */
#if defined(NAME) && IS_BOX && !BOX_SUMS_ARE_WHOLE

/* Across, a unit is as many pixels as fit eight lanes. A window is UNITS of them and a few pixels
 * more. */
#define REAL8 JOIN(REAL, 8)
#define UNIT_PIXELS (8 / CHANNELS)
#define UNIT (UNIT_PIXELS * CHANNELS)
#define UNITS (WIDTH / UNIT_PIXELS)

/* Makes each of `count` sums that of UNITS elements of `line`, a unit apart. The start of a block
 * and the end of the next are added up together, so that neither waits for the other. */
INLINE void box_add_units(__global REAL *restrict sums, __global const REAL *restrict line,
                          int count)
{
    REAL8 ends[2][UNITS + 1], end = 0;
    for (int i = UNITS - 1; i >= 0; i--)
        ends[0][i] = end += vload8(0, line + i * UNIT);
    for (int at = 0, turn = 0; at < count; at += UNITS * UNIT, turn ^= 1) {
        __global const REAL *next = line + at + UNITS * UNIT;
        REAL8 start = 0;
        end = 0;
        for (int i = 0; i < UNITS; i++) {
            vstore8(ends[turn][i] + start, 0, sums + at + i * UNIT);
            start += vload8(0, next + i * UNIT);
            ends[turn ^ 1][UNITS - 1 - i] = end += vload8(0, next + (UNITS - 1 - i) * UNIT);
        }
    }
}

INLINE reals box_add_across(__global const REAL *unit_sums, __global const REAL *line)
{
    reals sums[2] = {0};
#pragma unroll
    for (int i = 0; i < (UNITS ? UNIT_PIXELS : 0); i++)
        sums[i % 2] += load_lanes(0, unit_sums + i * CHANNELS);
#pragma unroll
    for (int i = UNITS * UNIT_PIXELS; i < WIDTH; i++)
        sums[i % 2] += load_lanes(0, line + i * CHANNELS);
    return sums[0] + sums[1];
}

/* Turns the ring's rows, back to `first`, into the sums from each to the last. */
INLINE void box_end_block(__global reals *ring, int first, int vectors)
{
    for (int slot = HEIGHT - 2; slot >= first; slot--)
        for (int i = 0; i < vectors; i++)
            ring[slot * (LINE / LANES) + i] += ring[(slot + 1) * (LINE / LANES) + i];
}

INLINE void filter_band(__global const IN *in, __global OUT *out, WEIGHTS_SPACE REAL *weights,
                        __global REAL *lines, int x, int top, int end, int phase, int8 frame,
                        REAL4 balance)
{
    const REAL weight = weights[0];
    __global reals *ring = (__global reals *)lines;
    int length = min(SPAN, FRAME_LENGTH(frame) - x), vectors = (length + LANES - 1) / LANES;
    __global reals *restrict starts = ring + HEIGHT * (LINE / LANES);
    __global REAL *line = lines + (HEIGHT + 1) * LINE, *unit_sums = line + 2 * LINE;
    int count = vectors * LANES, first_slot = (top + phase) % HEIGHT;
    for (int i = count + HALO; i < min(count + 2 * HALO + 4 * LANES, 2 * LINE); i++)
        line[i] = 0;
    for (int step = 0, slot = first_slot; step < end - top + HEIGHT - 1; step++) {
        int row =
            border_fold(top + FRAME_TOP(frame) + step, FRAME_IN_ROWS(frame), FRAME_BORDER(frame));
        for (int i = 0; row < 0 && i < count + HALO; i++)
            line[i] = 0;
        if (row >= 0)
            convert_row(line, in + row * FRAME_IN_PITCH(frame), x - LEFT * CHANNELS, count + HALO,
                        BOX_WEIGH_FIRST((REAL)1, weight), frame);
        if (UNITS)
            box_add_units(unit_sums, line, count + UNIT);

        int y = top + step - (HEIGHT - 1);
        __global reals *restrict newest = ring + slot * (LINE / LANES);
        __global const IN *coming =
            in + clamp(row + 1, 0, FRAME_IN_ROWS(frame) - 1) * FRAME_IN_PITCH(frame) + x;
        for (int i = 0; i < vectors; i++) {
            fetch_line(coming + i * LANES);
            reals sum = newest[i] = box_add_across(unit_sums + i * LANES, line + i * LANES);
            starts[i] = sum = slot && step ? starts[i] + sum : sum;
            if (y < top)
                continue;
            sum = slot + 1 < HEIGHT ? newest[LINE / LANES + i] + sum : sum;
            store_vector(BOX_WEIGH_LAST(sum, weight),
                         in + (y + FRAME_OWN(frame)) * FRAME_IN_PITCH(frame) + x + i * LANES,
                         out + y * FRAME_OUT_PITCH(frame) + x + i * LANES, length - i * LANES,
                         balance);
        }
        if (++slot == HEIGHT) {
            box_end_block(ring, step < HEIGHT ? first_slot : 1, vectors);
            slot = 0;
        }
    }
}

#endif
