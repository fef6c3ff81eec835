/* CSR rows on a CPU, one after another. */

#define OWNERS 1

struct local_memory {
    pair pairs[1];
};

/* Four scalar sums: filling a vector from scattered addresses measured slower. */
INLINE sum add_entries(struct matrix matrix, const struct operands *operands, size_t from,
                       size_t to)
{
    __global const real *values = matrix.values + from;
    __global const uint *columns = matrix.columns + from;
    sum own[4] = {0};
    size_t i = 0, length = to - from;
#pragma unroll 1
    for (; i + 4 <= length; i += 4)
#pragma unroll
        for (size_t j = 0; j < 4; j++)
            own[j] += TERM((sum)values[i + j], load_input(operands, columns[i + j]));
#pragma unroll
    for (size_t j = 0; j < 3; j++)
        if (i + j < length)
            own[j] += TERM((sum)values[i + j], load_input(operands, columns[i + j]));
    return (own[0] + own[1]) + (own[2] + own[3]);
}

INLINE void multiply_block(struct matrix matrix, struct operands *operands, uint block)
{
    uint2 start = matrix.blocks[block], end = matrix.blocks[block + 1];
    size_t row = start.x, from = start.y;
    if (row < end.x && matrix.row_starts[row] < from) {
        size_t to = matrix.row_starts[++row];
        HEAD(matrix, block) = add_entries(matrix, operands, from, to);
        from = to;
    }
    for (; row < end.x; row++) {
        size_t to = matrix.row_starts[row + 1];
        sum product = add_entries(matrix, operands, from, to);
        finish_row(operands, row, load_row(operands, row), product);
        from = to;
    }
    if (from < end.y)
        TAIL(matrix, block) = add_entries(matrix, operands, from, end.y);
}

INLINE void multiply_units(struct matrix matrix, struct operands *operands, uint first, uint end,
                           __local struct local_memory *scratch)
{
    for (uint block = first; block < end; block++)
        multiply_block(matrix, operands, block);
}
