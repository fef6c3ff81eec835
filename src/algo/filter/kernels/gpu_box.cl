/* A box on a GPU: the sums of blocks of rows, then of the box's columns, then across those. See
 * box.h for the method. */
#if defined(NAME) && IS_BOX

#define GROUP TILING(GROUP_X)

/* The sum of a column of bytes has 16 bits, so two can be added as one number. */
#if BOX_SUMS_ARE_SHORT
#define SUM ushort
#if LANES == 8
#define box_sums uint4
#else
#define box_sums uint2
#endif
#define to_sums(pixels) JOIN(as_, box_sums)(JOIN(convert_ushort, LANES)(pixels))
#else
#define SUM REAL
#define box_sums reals
#endif

#define DOWN BOX_BLOCK(HEIGHT, BOX_TALLEST_BLOCK)
#define ACROSS BOX_BLOCK(WIDTH, BOX_WIDEST_BLOCK)

/* The work-item's vector in a row, and its block of rows. */
INLINE int2 box_place(int8 frame)
{
    uint vectors = (FRAME_LENGTH(frame) + LANES - 1) / LANES,
         across = (vectors + GROUP - 1) / GROUP;
    return (int2)(get_group_id(0) % across * GROUP + get_local_id(0), get_group_id(0) / across);
}

INLINE box_sums box_load(__global const PIXEL *in, int vector, int y, REAL weight, int8 frame,
                         bool is_at_edge)
{
    y = is_at_edge ? border_fold(y, FRAME_IN_ROWS(frame), FRAME_BORDER(frame)) : y;
    if (is_at_edge && y < 0)
        return 0;
    in += y * FRAME_IN_PITCH(frame);
#if BOX_SUMS_ARE_SHORT
    if (!IS_ALIGNED || (is_at_edge && (vector + 1) * LANES > FRAME_LENGTH(frame)))
        return to_sums(load_vector(in, vector * LANES, frame, is_at_edge));
    return to_sums(((__global const VECTOR_OF(uchar) *)in)[vector]);
#else
    return BOX_WEIGH_FIRST(load_vector(in, vector * LANES, frame, is_at_edge), weight);
#endif
}

INLINE bool box_meets_edge(int vector, int top, int rows, int8 frame)
{
    return (vector + 1) * LANES > FRAME_LENGTH(frame) || top < 0 ||
           top + rows > FRAME_IN_ROWS(frame);
}

INLINE box_sums box_add_rows(__global const PIXEL *in, int vector, int top, int rows, REAL weight,
                             int8 frame, bool is_at_edge)
{
    box_sums sum = 0;
#pragma unroll
    for (int j = 0; j < DOWN; j++)
        if (j < rows)
            sum += box_load(in, vector, top + j, weight, frame, is_at_edge);
    return sum;
}

/* The first block starts `phase` rows above the result's first. `blocks` and `columns` have rows of
 * whole vectors. */
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
box_blocks(__global const PIXEL *restrict in, __global box_sums *restrict blocks,
           WEIGHTS_SPACE REAL4 *weights, int8 frame, int phase)
{
    int2 place = box_place(frame);
    size_t vectors = (FRAME_LENGTH(frame) + LANES - 1) / LANES;
    int top = FRAME_TOP(frame) - phase + place.y * DOWN;
    if (place.x < vectors)
        blocks[place.y * vectors + place.x] =
            box_meets_edge(place.x, top, DOWN, frame)
                ? box_add_rows(in, place.x, top, DOWN, weights->x, frame, true)
                : box_add_rows(in, place.x, top, DOWN, weights->x, frame, false);
}

INLINE void box_column(__global const PIXEL *in, __global const box_sums *blocks,
                       __global box_sums *columns, int2 place, int y, REAL weight, int8 frame,
                       bool is_at_edge)
{
    size_t vectors = (FRAME_LENGTH(frame) + LANES - 1) / LANES;
    int top = FRAME_TOP(frame) + y;
    box_sums ends[DOWN], rest = 0;
#pragma unroll
    for (int j = DOWN - 1; j >= 0; j--)
        ends[j] = box_load(in, place.x, top + j, weight, frame, is_at_edge) +
                  (j + 1 < DOWN ? ends[j + 1] : 0);
#pragma unroll 4
    for (int block = 1; block < (HEIGHT - 1) / DOWN; block++)
        rest += blocks[(place.y + block) * vectors + place.x];
    rest += box_add_rows(in, place.x, top + (HEIGHT - 1) / DOWN * DOWN, (HEIGHT - 1) % DOWN, weight,
                         frame, is_at_edge);
#pragma unroll
    for (int j = 0; j < DOWN; j++) {
        if (HEIGHT > 1)
            rest += box_load(in, place.x, top + HEIGHT - 1 + j, weight, frame, is_at_edge);
        if (!is_at_edge || (uint)(y + j) < FRAME_OUT_ROWS(frame))
            columns[(y + j) * vectors + place.x] = ends[j] + rest;
    }
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
box_down(__global const PIXEL *restrict in, __global const box_sums *restrict blocks,
         __global box_sums *restrict columns, WEIGHTS_SPACE REAL4 *weights, int8 frame, int phase)
{
    int2 place = box_place(frame);
    int y = place.y * DOWN - phase;
    if (place.x * LANES >= FRAME_LENGTH(frame))
        return;
    if (y < 0 || y + DOWN > FRAME_OUT_ROWS(frame) ||
        box_meets_edge(place.x, FRAME_TOP(frame) + y, DOWN + HEIGHT - 1, frame))
        box_column(in, blocks, columns, place, y, weights->x, frame, true);
    else
        box_column(in, blocks, columns, place, y, weights->x, frame, false);
}

/* A group takes a segment of a row, and each work-item one channel of a block of its pixels. */
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
box(__global const SUM *restrict columns, __global RESULT *restrict out,
    WEIGHTS_SPACE REAL4 *weights, int8 frame, REAL4 balance, __global const PIXEL *image)
{
    __local reals vectors[GROUP * ACROSS / LANES];
    __local REAL totals[GROUP], *line = (__local REAL *)vectors;
    const int segment = BOX_SEGMENT(WIDTH, CHANNELS, LANES, GROUP), length = FRAME_LENGTH(frame);
    uint segments = (length + segment - 1) / segment;
    int item = get_local_id(0), x = get_group_id(0) % segments * segment;
    int y = get_group_id(0) / segments, first = x - ANCHOR_X * CHANNELS;
    columns += y * (size_t)ROUND_UP(length, LANES);
#pragma unroll
    for (int i = item, turn = 0; turn < ACROSS; turn++, i += GROUP)
        line[i] = (uint)(first + i) < length ? columns[first + i] : 0;
    if (first < 0 || first + GROUP * ACROSS > length) {
#pragma unroll 1
        for (int i = item; i < GROUP * ACROSS && first + i < length + WIDTH * CHANNELS;
             i += GROUP) {
            int position = (uint)(first + i) < length ? -1 : fold_element(first + i, frame);
            if (position >= 0)
                line[i] = columns[position];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int start = item / CHANNELS * ACROSS * CHANNELS + item % CHANNELS;
    REAL ends[ACROSS] = {0}, rest = 0;
#pragma unroll
    for (int i = ACROSS - 1; i >= 0; i--)
        if (item < GROUP / CHANNELS * CHANNELS)
            ends[i] = line[start + i * CHANNELS] + (i + 1 < ACROSS ? ends[i + 1] : 0);
    totals[item] = ends[0];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (start < segment) {
#pragma unroll
        for (int block = 1; block < (WIDTH - 1) / ACROSS; block++)
            rest += totals[item + block * CHANNELS];
#pragma unroll
        for (int i = (WIDTH - 1) / ACROSS * ACROSS; i < WIDTH - 1; i++)
            rest += line[start + i * CHANNELS];
#pragma unroll
        for (int i = 0; i < ACROSS; i++) {
            rest += WIDTH > 1 ? line[start + (WIDTH - 1 + i) * CHANNELS] : 0;
            ends[i] += rest;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < ACROSS; i++)
        if (start < segment)
            line[start + i * CHANNELS] = ends[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = item * LANES; i < segment && x + i < length; i += GROUP * LANES)
        store_vector(BOX_WEIGH_LAST(vectors[i / LANES], weights->x),
                     image + (y + FRAME_OWN(frame)) * FRAME_IN_PITCH(frame),
                     out + y * FRAME_OUT_PITCH(frame), x + i, frame, balance, true);
}

#endif
