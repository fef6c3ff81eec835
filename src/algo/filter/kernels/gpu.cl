/* The filter's kernel on a GPU. It has no local memory and no barrier. The first groups take the
 * tiles that meet an edge, so that the others need check nothing. */
#if defined(NAME) && !IS_BOX

#define edge_tile JOIN(NAME, _edge_tile)

/* The kernel's `inner` argument: the tiles that meet no edge. */
#define INNER_LEFT(inner) (inner).s0
#define INNER_RIGHT(inner) (inner).s1
#define INNER_TOP(inner) (inner).s2
#define INNER_BOTTOM(inner) (inner).s3

/* Its `grid` argument. An inner work-item takes so many rows. */
#define GRID_EDGE_GROUPS(grid) (grid).s0
#define GRID_GROUPS_ACROSS(grid) (grid).s1
#define GRID_ROWS(grid) (grid).s2

/* Counts the tiles beside the inner ones first, then those above and below them. The first go
 * downwards, so that neighbouring work-items need the same vectors from beyond the edge. */
INLINE int2 edge_tile(ulong number, int4 inner, int8 frame)
{
    int across = (FRAME_LENGTH(frame) + TILE - 1) / TILE;
    int inner_across = INNER_RIGHT(inner) - INNER_LEFT(inner), beside = across - inner_across;
    int inner_down = INNER_BOTTOM(inner) - INNER_TOP(inner);
    if (number < (ulong)beside * inner_down) {
        int x = number / inner_down;
        return (int2)(x < INNER_LEFT(inner) ? x : x + inner_across,
                      INNER_TOP(inner) + number % inner_down);
    }
    number -= (ulong)beside * inner_down;
    int y = number / across;
    return (int2)(number % across, y < INNER_TOP(inner) ? y : y + inner_down);
}

/* `image` is what the first kernel read. */
__kernel __attribute__((reqd_work_group_size(TILING(GROUP_X) * TILING(GROUP_Y), 1, 1))) void
NAME(__global const IN *restrict in, __global OUT *restrict out, WEIGHTS_SPACE REAL4 *all_weights,
     int8 frame, REAL4 balance, int4 inner, uint4 grid, __global const PIXEL *image,
     uint image_pitch, struct column_weights small_weights)
{
    WEIGHTS_SPACE REAL *weights = (WEIGHTS_SPACE REAL *)all_weights + FIRST_WEIGHT;
#if IS_FIRST
    image = in; /* so that the compiler knows that they are equal */
    image_pitch = FRAME_IN_PITCH(frame);
#endif
    if (get_group_id(0) < GRID_EDGE_GROUPS(grid)) {
        int2 first = edge_tile(get_global_id(0), inner, frame) * (int2)(TILE, ROWS);
        if (first.y < FRAME_OUT_ROWS(frame))
            filter_tile(in, out, weights, first.x, first.y, frame, balance, image, image_pitch,
                        true);
        return;
    }
    uint group = get_group_id(0) - GRID_EDGE_GROUPS(grid), item = get_local_id(0);
    int column = group % GRID_GROUPS_ACROSS(grid) * TILING(GROUP_X) + item % TILING(GROUP_X);
    int band = group / GRID_GROUPS_ACROSS(grid) * TILING(GROUP_Y) + item / TILING(GROUP_X);
    int y = INNER_TOP(inner) * ROWS + band * GRID_ROWS(grid), end = INNER_BOTTOM(inner) * ROWS;
    if (column < INNER_LEFT(inner) || column >= INNER_RIGHT(inner) || y >= end)
        return;
#if TILING(IN_COLUMNS)
    filter_column(in, out, small_weights, column * TILE, y,
                  TILING(TURNS) ? min((int)GRID_ROWS(grid), end - y) : ROWS, frame, balance);
#else
    filter_tile(in, out, weights, column * TILE, y, frame, balance, image, image_pitch, false);
#endif
}

#endif
