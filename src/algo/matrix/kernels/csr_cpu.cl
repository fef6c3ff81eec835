/* CSR rows on a CPU, one after another. */

#define OWNERS 1
#define LONG_ROW 64

struct local_memory {
    pair pairs[1];
};

#define ENTRY(i) TERM((sum)values[i], load_input(operands, columns[i]))

/* Scalar sums: filling a vector from scattered addresses measured slower. A short row's last entry
 * is always multiplied, so that an odd length needs no branch, which uneven rows would mispredict.
 * A long row has four sums, for accuracy. */
INLINE sum add_entries(struct matrix matrix, const struct operands *operands, size_t from,
                       size_t to)
{
    __global const real *values = matrix.values + from;
    __global const uint *columns = matrix.columns + from;
    size_t length = to - from;
    if (length > 0 && length < LONG_ROW) {
        sum even = 0, odd = 0, last = ENTRY(length - 1);
#pragma unroll 1
        for (size_t i = 1; i < length; i += 2) {
            even += ENTRY(i - 1);
            odd += ENTRY(i);
        }
        return even + odd + (length % 2 ? last : 0);
    }
    if (length == 0)
        return 0;
    sum own[4] = {0};
    size_t i = 0;
#pragma unroll 1
    for (; i + 4 <= length; i += 4)
#pragma unroll
        for (size_t j = 0; j < 4; j++)
            own[j] += ENTRY(i + j);
#pragma unroll
    for (size_t j = 0; j < 3; j++)
        if (i + j < length)
            own[j] += ENTRY(i + j);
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
