/* A box on a GPU. A group goes down a band of the image. For each row it puts the sums of the
 * columns into local memory, and adds those up across in blocks; see box.h for the method. */
#if defined(NAME) && IS_BOX

#define ACROSS BOX_WIDTH_OF_BLOCK(WIDTH, VECTORS *LANES)
#define SEGMENT_LENGTH BOX_SEGMENT(WIDTH, CHANNELS, LANES, GROUP, VECTORS)

/* A work-item takes one channel of one block. These orders spread the work-items over the banks of
 * local memory. */
#if CHANNELS == 3
#define BLOCK_OF(item) ((item) % (GROUP / 3))
#define CHANNEL_OF(item) ((item) / (GROUP / 3))
#define NEXT_BLOCK 1
#else
#define BLOCK_OF(item) ((item) / CHANNELS)
#define CHANNEL_OF(item) ((item) % CHANNELS)
#define NEXT_BLOCK CHANNELS
#endif

/* Replaces the sums of columns by those of boxes, which begin at the line's start. A box is the end
 * of one block, the `totals` of some, and the `heads` and more of the last. */
INLINE void box_across(__local REAL *line, __local REAL *totals, __local REAL *heads)
{
    const int between = (WIDTH - 1) / ACROSS, head = (WIDTH - 1) % ACROSS;
    size_t id = get_local_id(0); /* dividing it as an int makes PoCL 5 and 6 miscompile */
    int item = id, start = (int)BLOCK_OF(id) * ACROSS * CHANNELS + (int)CHANNEL_OF(id);
    bool has_block = item < GROUP / CHANNELS * CHANNELS;
    bool has_results = has_block && start < SEGMENT_LENGTH;
    __local REAL *columns = line + BEFORE - ANCHOR_X * CHANNELS + (has_block ? start : 0);
    REAL sums[ACROSS], rest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < ACROSS; i++) {
        sums[i] = columns[i * CHANNELS];
        rest += i < head ? sums[i] : 0;
    }
#pragma unroll
    for (int i = ACROSS - 2; i >= 0; i--)
        sums[i] += sums[i + 1];
    totals[item] = sums[0];
    heads[item] = rest;
    if (has_results && WIDTH > 1) {
        rest = 0;
#pragma unroll
        for (int i = 0; i < ACROSS; i++)
            sums[i] += rest += columns[(WIDTH - 1 + i) * CHANNELS];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (has_results) {
        rest = heads[item + between * NEXT_BLOCK];
#pragma unroll
        for (int block = 1; block < between; block++)
            rest += totals[item + block * NEXT_BLOCK];
#pragma unroll
        for (int i = 0; i < ACROSS; i++)
            line[start + i * CHANNELS] = sums[i] + rest;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Neighbours take the halves of a long vector in opposite orders, which spreads them over the
 * banks.
 */
INLINE void box_put(__local reals *line, int vector, reals sums)
{
#if LANES == 8
    __local REAL4 *halves = (__local REAL4 *)(line + vector);
    int swaps = vector >> 2 & 1;
    halves[swaps] = swaps ? sums.hi : sums.lo;
    halves[!swaps] = swaps ? sums.lo : sums.hi;
#else
    line[vector] = sums;
#endif
}

INLINE reals box_get(__local const reals *line, int vector)
{
#if LANES == 8
    __local const REAL4 *halves = (__local const REAL4 *)(line + vector);
    int swaps = vector >> 2 & 1;
    REAL4 first = halves[swaps], second = halves[!swaps];
    return swaps ? (reals)(second, first) : (reals)(first, second);
#else
    return line[vector];
#endif
}

/* A band has so many `rows`. */
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
box(__global const SOURCE *restrict in, __global RESULT *restrict out, WEIGHTS_SPACE REAL4 *weights,
    int8 frame, REAL4 balance, __global const PIXEL *image, __global const SOURCE *restrict margins,
    int rows)
{
    __local reals line[GROUP * VECTORS];
    __local REAL totals[GROUP], heads[GROUP];
    const REAL weight = weights->x;
    uint segments = (FRAME_LENGTH(frame) + SEGMENT_LENGTH - 1) / SEGMENT_LENGTH;
    int item = get_local_id(0), x = get_group_id(0) % segments * SEGMENT_LENGTH;
    int top = get_group_id(0) / segments * rows;
    int length = min(SEGMENT_LENGTH, FRAME_LENGTH(frame) - x);
    rows = min(rows, FRAME_OUT_ROWS(frame) - top);
    __local int row_numbers[ROW_NUMBERS];
    box_number_rows(row_numbers, top, rows, frame);

    /* A vector that no result needs repeats another. */
    struct box_column columns[VECTORS];
#pragma unroll
    for (int i = 0; i < VECTORS; i++) {
        int start = (item + i * GROUP) * LANES - BEFORE;
        start = start < length + (WIDTH - 1 - ANCHOR_X) * CHANNELS ? start : 0;
        box_locate(&columns[i], in, margins, x + start, frame);
        box_start(&columns[i], top, row_numbers);
    }
    image += (top + FRAME_OWN(frame)) * FRAME_IN_PITCH(frame);
    out += top * FRAME_OUT_PITCH(frame);
#pragma unroll 1
    for (int step = 0; step < rows; step++) {
        reals sums[VECTORS];
#pragma unroll
        for (int i = 0; i < VECTORS; i++)
            sums[i] = box_next(&columns[i], row_numbers + step);
#pragma unroll
        for (int i = 0; i < VECTORS; i++)
            box_put(line, item + i * GROUP, sums[i]);
        box_across((__local REAL *)line, totals, heads);
#pragma unroll
        for (int i = 0; i < VECTORS; i++)
            if ((item + i * GROUP) * LANES < length)
                store_vector(BOX_WEIGH_LAST(box_get(line, item + i * GROUP), weight), image, out,
                             x + (item + i * GROUP) * LANES, frame, balance, true);
        image += FRAME_IN_PITCH(frame);
        out += FRAME_OUT_PITCH(frame);
    }
}

#endif
