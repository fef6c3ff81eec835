/* How a box's work-item on a GPU gets the sums of a vector of columns. box_start() begins at the
 * top of a band, and each box_next() gives one row. */
#if defined(NAME) && IS_BOX

#define GROUP TILING(GROUP_X)
#define VECTORS TILING(VECTORS)

/* Whole numbers are added up from the image. Floats come from box_down() as sums already. */
#ifdef PIXEL_MAX
#define SOURCE PIXEL
#define SOURCE_PITCH(frame) FRAME_IN_PITCH(frame)
#else
#define SOURCE REAL
#define SOURCE_PITCH(frame) (size_t) ROUND_UP(FRAME_LENGTH(frame), LANES)
#endif

#define BEFORE ROUND_UP(ANCHOR_X *CHANNELS, LANES)
#define MARGINS BOX_MARGINS(WIDTH, ANCHOR_X, CHANNELS, LANES)

/* Writes out the vectors that reach beyond each of so many `rows`: first those before the row, then
 * the others. Whoever gathered them later would keep a whole group waiting. */
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
box_margins(__global const SOURCE *restrict in, __global SOURCE *restrict margins, int8 frame,
            int rows)
{
    int i = get_global_id(0) % MARGINS;
    size_t top = get_global_id(0) / MARGINS * BOX_MARGIN_ROWS;
    int position =
        fold_element(i - BEFORE + (i < BEFORE ? 0 : FRAME_LENGTH(frame) / LANES * LANES), frame);
#pragma unroll
    for (int j = 0; j < BOX_MARGIN_ROWS; j++)
        if (top + j < rows)
            margins[(top + j) * MARGINS + i] =
                position < 0 ? 0 : in[(top + j) * SOURCE_PITCH(frame) + position];
}

#if PIXEL_MAX == 255
#define products VECTOR_OF(uint)
#else
#define products VECTOR_OF(ulong)
#endif

/* It is never copied, which Rusticl 22.3 gets wrong for a struct that has padding. */
struct box_column {
    __global const SOURCE *first; /* its vector in the source, or in the margins */
    uint pitch;
#ifdef PIXEL_MAX
    VECTOR_OF(uint) plain; /* running sums, which are exact */
    products times_alpha;
    packed_pixels added, dropped; /* the rows that move them on by one */
#endif
};

INLINE void box_locate(struct box_column *column, __global const SOURCE *in,
                       __global const SOURCE *margins, int start, int8 frame)
{
    int end = FRAME_LENGTH(frame) / LANES * LANES;
    bool is_inside = start >= 0 && start < end;
    column->first = is_inside ? in + start : margins + BEFORE + (start < 0 ? start : start - end);
    column->pitch = is_inside ? SOURCE_PITCH(frame) : MARGINS;
}

#ifdef PIXEL_MAX

#define AT_ONCE 8 /* rows whose loads are under way together */
#define ROW_NUMBERS (BOX_TALLEST_BAND + HEIGHT)

/* Which row of the image stands for each that a band reads, or -1 for zeros. */
INLINE void box_number_rows(__local int *numbers, int top, int rows, int8 frame)
{
    for (int i = get_local_id(0); i < rows + HEIGHT; i += GROUP)
        numbers[i] =
            border_fold(top + FRAME_TOP(frame) + i, FRAME_IN_ROWS(frame), FRAME_BORDER(frame));
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE packed_pixels box_load(const struct box_column *column, int y)
{
    return y < 0 ? (packed_pixels)0 : load_packed(column->first + (size_t)(uint)y * column->pitch);
}

INLINE void box_move(struct box_column *column, packed_pixels added, packed_pixels dropped)
{
    VECTOR_OF(uint) plus = unpack_whole(added), minus = unpack_whole(dropped);
    column->plain += plus - minus;
#if WEIGHTS_BY_ALPHA
    column->times_alpha += JOIN(convert_, products)(plus * ALPHAS(plus)) -
                           JOIN(convert_, products)(minus * ALPHAS(minus));
#endif
}

INLINE void box_start(struct box_column *column, int top, __local const int *rows)
{
    column->plain = 0;
    column->times_alpha = 0;
    column->added = column->dropped = (packed_pixels)0;
#pragma unroll 1
    for (int y = 0; y < HEIGHT; y += AT_ONCE) {
        packed_pixels loaded[AT_ONCE];
#pragma unroll
        for (int j = 0; j < AT_ONCE; j++)
            loaded[j] = box_load(column, y + j < HEIGHT ? rows[y + j] : -1);
#pragma unroll
        for (int j = 0; j < AT_ONCE; j++)
            box_move(column, loaded[j], (packed_pixels)0);
    }
}

/* This also starts the loads for the row after, which arrive while the group adds up across. */
INLINE reals box_next(struct box_column *column, __local const int *rows)
{
    box_move(column, column->added, column->dropped);
    column->added = box_load(column, rows[HEIGHT]);
    column->dropped = box_load(column, rows[0]);
    reals plain = to_reals(column->plain);
#if WEIGHTS_BY_ALPHA
    /* These are the sums of weigh_vector(), which leaves opaque pixels exactly as they are. */
    return IS_ALPHA || ALPHAS(plain) == HEIGHT * OPAQUE
               ? plain
               : to_reals(column->times_alpha) * (1 / OPAQUE) + plain * FAINTEST;
#else
    return plain;
#endif
}

#else

#define ROW_NUMBERS 1
#define box_number_rows(numbers, top, rows, frame)

INLINE void box_start(struct box_column *column, int top, __local const int *rows)
{
    column->first += (size_t)top * column->pitch;
}

INLINE reals box_next(struct box_column *column, __local const int *rows)
{
    reals sums = *(__global const reals *)column->first;
    column->first += column->pitch;
    return sums;
}

#endif
#endif
