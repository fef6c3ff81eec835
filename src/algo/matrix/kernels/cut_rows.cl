/* The second pass over CSR, for the rows that are cut: the first has left their parts. LANES
 * neighbouring work-items add up those of one row. */

#define OWNERS GROUP
#define LANES (GROUP < CUT_ROW_LANES ? GROUP : CUT_ROW_LANES)
#define BATCH 16 /* parts that a work-item loads before it waits for any */

struct local_memory {
    union {
        sum sums[GROUP];
        pair pairs[GROUP];
    };
};

INLINE void multiply_unit(struct matrix matrix, struct operands *operands, uint unit,
                          __local struct local_memory *scratch)
{
    uint item = get_local_id(0), lane = item % LANES, cut = unit * (GROUP / LANES) + item / LANES;
    uint last = matrix.cut_blocks[min(cut, matrix.shape.cut_count - 1)];
    uint row = matrix.blocks[last].x;
    uint first = ((ulong)row + matrix.row_starts[row]) / matrix.shape.block_size;
    sum own = lane == 0 ? HEAD(matrix, last) : 0;
#pragma unroll 1
    for (uint block = first + lane; block < last; block += BATCH * LANES) {
        sum parts[BATCH];
#pragma unroll
        for (uint i = 0; i < BATCH; i++)
            parts[i] = block + i * LANES < last ? TAIL(matrix, block + i * LANES) : 0;
#pragma unroll
        for (uint i = 0; i < BATCH; i++)
            own += parts[i];
    }
    scratch->sums[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0 && cut < matrix.shape.cut_count) {
#pragma unroll
        for (uint i = 1; i < LANES; i++)
            own += scratch->sums[item + i];
        finish_row(operands, row, load_row(operands, row), own);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void multiply_units(struct matrix matrix, struct operands *operands, uint first, uint end,
                           __local struct local_memory *scratch)
{
    for (uint unit = first; unit < end; unit++)
        multiply_unit(matrix, operands, unit, scratch);
}
