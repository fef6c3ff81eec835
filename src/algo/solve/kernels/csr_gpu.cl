/* CSR rows on a GPU. A group reads a block's entries in order, whatever rows they are in, and
 * leaves their products in local memory. Then it deals its work-items out among the block's rows,
 * each of which adds up its own. A block has at most GROUP rows and GROUP * ITEMS entries. */

#define MATRIX_PARAMETERS(QUALIFIER)                                                               \
    __global const real *QUALIFIER values, __global const uint *QUALIFIER columns,                 \
        __global const uint *QUALIFIER row_starts, __global const struct block *QUALIFIER blocks,  \
        __global const sum *QUALIFIER piece_sums
#define MATRIX_ARGUMENTS values, columns, row_starts, blocks, piece_sums
#define OWNERS GROUP

struct local_memory {
    union {
        sum products[GROUP * ITEMS];
        pair pairs[GROUP];
    };
    sum sums[GROUP];
};

/* This work-item's share of a piece of a long row. */
INLINE sum add_entries(__global const real *values, __global const uint *columns,
                       __global const real *in, uint length)
{
    sum own = 0;
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        uint entry = get_local_id(0) + i * GROUP, safe = min(entry, length - 1);
        sum product = TERM((sum)values[safe], in[columns[safe]]);
        own += entry < length ? product : 0;
    }
    return own;
}

/* This work-item's share of a block's entries. */
struct entries {
    uint columns[ITEMS];
    real values[ITEMS];
};

INLINE void load_entries(struct entries *entries, __global const real *values,
                         __global const uint *columns, struct block block)
{
    uint item = get_local_id(0), length = block.rows ? block.length : 0;
    size_t first = (size_t)block.start + item;
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        bool is_there = item + i * GROUP < length;
        entries->columns[i] = is_there ? (columns + first)[i * GROUP] : 0;
        entries->values[i] = is_there ? (values + first)[i * GROUP] : 0;
    }
}

/* `entries` holds this block's on entry, and the next block's on return. Those are loaded while
 * this block's rows are added up. */
INLINE pair multiply_block(MATRIX_PARAMETERS(const), struct operands operands, struct block block,
                           struct block next, struct entries *entries, pair total,
                           __local struct local_memory *scratch)
{
    uint item = get_local_id(0), rows = max(block.rows, 1u);
    uint shift = clz(2 * rows - 1) - clz((uint)GROUP), lanes = 1u << shift;
    uint row = block.row + (item >> shift), lane = item & (lanes - 1);
    bool has_row = item >> shift < rows;
    uint from = 0, to = 0;
    struct row loaded = {0};
    if (has_row) {
        from = block.rows ? row_starts[row] - block.start : 0;
        to = block.rows ? row_starts[row + 1] - block.start : block.length;
        loaded = load_row(operands, row);
    }
#pragma unroll
    for (uint i = 0; i < ITEMS; i++)
        scratch->products[item + i * GROUP] =
            TERM((sum)entries->values[i], operands.in[entries->columns[i]]);
    load_entries(entries, values, columns, next);
    barrier(CLK_LOCAL_MEM_FENCE);

    sum product = 0;
#pragma unroll 1
    for (uint i = from + lane; i < to; i += lanes)
        product += block.rows ? scratch->products[i] : piece_sums[block.start + i];
    product = add_neighbours(product, lanes, scratch->sums);
    if (has_row && lane == 0)
        total = finish_row(operands, row, loaded, product, total);
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}

#define HAS_OWN_LOOP
INLINE pair multiply_units(MATRIX_PARAMETERS(const), struct operands operands, uint4 shape,
                           uint first, uint end, pair total, __local struct local_memory *scratch)
{
    struct block block = {0};
    if (first < end)
        block = blocks[first];
    struct entries entries;
    load_entries(&entries, values, columns, block);
    for (uint unit = first; unit < end; unit++) {
        struct block next = {0};
        if (unit + 1 < end)
            next = blocks[unit + 1];
        total = multiply_block(MATRIX_ARGUMENTS, operands, block, next, &entries, total, scratch);
        block = next;
    }
    return total;
}
