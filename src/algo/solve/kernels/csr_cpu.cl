/* CSR rows on a CPU, one after another. Blocks hold about as many entries each, so that threads get
 * equal work however uneven the rows are. */

#define MATRIX_PARAMETERS(QUALIFIER)                                                               \
    __global const real *QUALIFIER values, __global const uint *QUALIFIER columns,                 \
        __global const uint *QUALIFIER row_starts, __global const struct block *QUALIFIER blocks,  \
        __global const sum *QUALIFIER piece_sums
#define MATRIX_ARGUMENTS values, columns, row_starts, blocks, piece_sums
#define OWNERS 1

struct local_memory {
    pair pairs[1];
    sum sums[1];
};

/* Four scalar sums: filling a vector from scattered addresses measured slower. */
INLINE sum add_entries(__global const real *values, __global const uint *columns,
                       __global const real *in, size_t length)
{
    sum own[4] = {0};
    size_t i = 0;
#pragma unroll 1
    for (; i + 4 <= length; i += 4)
#pragma unroll
        for (size_t j = 0; j < 4; j++)
            own[j] += TERM((sum)values[i + j], in[columns[i + j]]);
#pragma unroll
    for (size_t j = 0; j < 3; j++)
        if (i + j < length)
            own[j] += TERM((sum)values[i + j], in[columns[i + j]]);
    return (own[0] + own[1]) + (own[2] + own[3]);
}

INLINE pair multiply_unit(MATRIX_PARAMETERS(const), struct operands operands, uint4 shape,
                          uint unit, pair total, __local struct local_memory *scratch)
{
    struct block block = blocks[unit];
    if (!block.rows) {
        sum product = 0;
        for (uint i = 0; i < block.length; i++)
            product += piece_sums[block.start + i];
        return finish_row(operands, block.row, load_row(operands, block.row), product, total);
    }
    size_t from = block.start;
    for (uint row = block.row; row < block.row + block.rows; row++) {
        size_t to = row_starts[row + 1];
        sum product = add_entries(values + from, columns + from, operands.in, to - from);
        total = finish_row(operands, row, load_row(operands, row), product, total);
        from = to;
    }
    return total;
}
