/* One explicit step of the heat equation on half of a plate. Rows count outwards from the seam
 * between the halves. The left wall is held at 1, and the others at 0. */

float warmed(global const float *row, int x, int width, float inner, float outer)
{
    float left = x > 0 ? row[x - 1] : 1.0f;
    float right = x < width - 1 ? row[x + 1] : 0.0f;
    return (row[x] + (left + right) + (inner + outer)) * 0.2f;
}

/* Every row but the first, so it needs nothing of the other half. */
kernel void interior(global float *next, global const float *now, int rows)
{
    int width = get_global_size(0), x = get_global_id(0), y = get_global_id(1);
    global const float *row = now + y * width;
    float outer = y < rows - 1 ? row[x + width] : 0.0f;
    next[y * width + x] = warmed(row, x, width, row[x - width], outer);
}

/* The first row. `halo` is the other half's first row, and `edge` gets a copy of ours. */
kernel void seam(global float *next, global const float *now, global float *edge,
                 global const float *halo)
{
    int width = get_global_size(0), x = get_global_id(0);
    next[x] = edge[x] = warmed(now, x, width, halo[x], now[x + width]);
}
