/* The last two stages of the pipeline, on square frames of grey bytes. */

/* How much each pixel differs from those to its left and above it. */
kernel void find_edges(global uchar *edges, global const uchar *frame)
{
    size_t size = get_global_size(0), x = get_global_id(0), y = get_global_id(1);
    size_t at = y * size + x;
    uchar across = x > 0 ? abs_diff(frame[at], frame[at - 1]) : 0;
    uchar down = y > 0 ? abs_diff(frame[at], frame[at - size]) : 0;
    edges[at] = max(across, down);
}

kernel void sum_columns(global uint *sums, global const uchar *frame)
{
    size_t size = get_global_size(0), x = get_global_id(0);
    uint sum = 0;
    for (size_t y = 0; y < size; y++)
        sum += frame[y * size + x];
    sums[x] = sum;
}
