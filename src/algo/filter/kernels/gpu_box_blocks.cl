/* The sums of a box's columns on a GPU, for floats. One kernel adds up blocks of rows, and the next
 * makes the columns of those; see box.h for the method. */
#if defined(NAME) && IS_BOX && !defined(PIXEL_MAX)

#define DOWN BOX_BLOCK(HEIGHT, BOX_TALLEST_BLOCK)

/* The work-item's vector in a row, and its block of rows. */
INLINE int2 box_place(int8 frame)
{
    uint vectors = (FRAME_LENGTH(frame) + LANES - 1) / LANES,
         across = (vectors + GROUP - 1) / GROUP;
    return (int2)(get_group_id(0) % across * GROUP + get_local_id(0), get_group_id(0) / across);
}

/* The product is always rounded. NVIDIA's compiler would fuse it with the sum except at an edge,
 * and the same row may be at the edge of an image but not of a strip. */
INLINE reals box_load(__global const PIXEL *in, int vector, int y, REAL weight, int8 frame,
                      bool is_at_edge)
{
#pragma OPENCL FP_CONTRACT OFF
    y = is_at_edge ? border_fold(y, FRAME_IN_ROWS(frame), FRAME_BORDER(frame)) : y;
    if (is_at_edge && y < 0)
        return 0;
    in += y * FRAME_IN_PITCH(frame);
    return load_vector(in, vector * LANES, frame, is_at_edge) * weight;
}

INLINE bool box_meets_edge(int vector, int top, int rows, int8 frame)
{
    return (vector + 1) * LANES > FRAME_LENGTH(frame) || top < 0 ||
           top + rows > FRAME_IN_ROWS(frame);
}

INLINE reals box_add_rows(__global const PIXEL *in, int vector, int top, int rows, REAL weight,
                          int8 frame, bool is_at_edge)
{
    reals sum = 0;
#pragma unroll
    for (int j = 0; j < DOWN; j++)
        if (j < rows)
            sum += box_load(in, vector, top + j, weight, frame, is_at_edge);
    return sum;
}

/* The first block starts `phase` rows above the result's first. `blocks` and `columns` have rows of
 * whole vectors. */
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
box_blocks(__global const PIXEL *restrict in, __global reals *restrict blocks,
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

INLINE void box_column(__global const PIXEL *in, __global const reals *blocks,
                       __global reals *columns, int2 place, int y, REAL weight, int8 frame,
                       bool is_at_edge)
{
    size_t vectors = (FRAME_LENGTH(frame) + LANES - 1) / LANES;
    int top = FRAME_TOP(frame) + y;
    reals ends[DOWN], rest = 0;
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
box_down(__global const PIXEL *restrict in, __global const reals *restrict blocks,
         __global reals *restrict columns, WEIGHTS_SPACE REAL4 *weights, int8 frame, int phase)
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

#endif
