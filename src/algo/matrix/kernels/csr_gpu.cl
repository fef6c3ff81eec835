/* CSR rows on a GPU. A group reads a block's entries in order, whatever rows they are in, and
 * leaves their products in slots of local memory. Then each work-item adds up whole rows. If some
 * are long, the slots are first added up in chunks, so that a long row takes few steps. */

#define OWNERS GROUP
#define SLOTS (GROUP * ITEMS)
#define CHUNK 8

/* Sixteen bytes, which is the widest load from local memory. */
#if WIDEST == 8
#define PIECE 2
#else
#define PIECE 4
#endif
#define piece JOIN(SUM, PIECE)

struct local_memory {
    union {
        sum slots[SLOTS];
        piece pieces[SLOTS / PIECE];
        pair pairs[GROUP];
    };
    sum chunks[SLOTS / CHUNK];
};

struct block {
    uint row, rows, start, length;
};

/* The matrix is read once, so it should not push the vector out of the caches. */
#if HAS_STREAMING_LOADS
#define LOAD_ONCE "ld.global.nc.L1::no_allocate"

INLINE uint load_index(__global const uint *address)
{
    uint index;
    __asm__ volatile(LOAD_ONCE ".u32 %0, [%1];" : "=r"(index) : "l"(address));
    return index;
}

INLINE real load_value(__global const real *address)
{
#if REAL_SIZE == 8
    ulong value;
    __asm__ volatile(LOAD_ONCE ".u64 %0, [%1];" : "=l"(value) : "l"(address));
    return as_double(value);
#else
    return as_float(load_index((__global const uint *)address));
#endif
}
#else
#define load_index(address) (*(address))
#define load_value(address) (*(address))
#endif

/* From `end` on, blocks are empty. */
INLINE struct block find_block(struct matrix matrix, uint index, uint end)
{
    uint2 start = matrix.blocks[min(index, end)], after = matrix.blocks[min(index + 1, end)];
    return (struct block){start.x, after.x - start.x, start.y, after.y - start.y};
}

struct entries {
    uint columns[ITEMS];
    real values[ITEMS];
};

/* This work-item has the block's entries that are less than `left` after its first. */
INLINE void load_entries(struct entries *entries, struct matrix matrix, uint first, int left)
{
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        entries->columns[i] = i * GROUP < left ? load_index(matrix.columns + first + i * GROUP) : 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        entries->values[i] = i * GROUP < left ? load_value(matrix.values + first + i * GROUP) : 0;
}

INLINE void fill_slots(const struct entries *entries, const struct operands *operands, int left,
                       __local struct local_memory *scratch)
{
    sum inputs[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        inputs[i] = i * GROUP < left ? load_input(operands, entries->columns[i]) : 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        scratch->slots[(uint)get_local_id(0) + i * GROUP] =
            TERM((sum)entries->values[i], inputs[i]);
}

INLINE sum add_slots(__local const struct local_memory *scratch, uint from, uint to)
{
    sum total = 0;
#pragma unroll 4
    for (uint slot = from; slot < to; slot++)
        total += scratch->slots[slot];
    return total;
}

/* Neighbouring chunks would meet in the same memory banks, so they start at different pieces. */
INLINE void add_chunks(__local struct local_memory *scratch, uint length)
{
    const uint count = CHUNK / PIECE;
#pragma unroll 1
    for (uint chunk = get_local_id(0); chunk < length / CHUNK; chunk += GROUP) {
        piece total = 0;
#pragma unroll
        for (uint i = 0; i < count; i++)
            total += scratch->pieces[chunk * count + (i + chunk * count / 8) % count];
        scratch->chunks[chunk] = JOIN(FOLD_, PIECE)(PLUS, total);
    }
}

INLINE sum add_row(__local const struct local_memory *scratch, uint from, uint to, bool has_chunks)
{
    sum total = 0;
    if (has_chunks && to - from >= 2 * CHUNK) {
        uint chunk = (from + CHUNK - 1) / CHUNK;
        total = add_slots(scratch, from, chunk * CHUNK);
#pragma unroll 4
        for (; chunk < to / CHUNK; chunk++)
            total += scratch->chunks[chunk];
        from = chunk * CHUNK;
    }
    return total + add_slots(scratch, from, to);
}

/* Where the block's row `i` starts and ends. The row after its last is its tail. */
INLINE uint2 find_row(struct matrix matrix, struct block block, uint i)
{
    __global const uint *starts = matrix.row_starts + block.row;
    return (uint2)(starts[min(i, block.rows)], starts[min(i + 1, block.rows)]);
}

/* `bounds` are those of the work-item's first row. */
INLINE void finish_rows(struct matrix matrix, struct operands *operands, uint index,
                        struct block block, uint2 bounds,
                        __local const struct local_memory *scratch)
{
#pragma unroll 1
    for (uint i = get_local_id(0); i < block.rows + (matrix.shape.cut_count > 0); i += GROUP) {
        uint start = bounds.x, to = i < block.rows ? bounds.y - block.start : block.length;
        bounds = find_row(matrix, block, i + GROUP);
        struct row loaded = {0};
        if (i < block.rows)
            loaded = load_row(operands, block.row + i);
        sum product =
            add_row(scratch, max(start, block.start) - block.start, to, matrix.shape.has_long_rows);
        if (i == block.rows)
            TAIL(matrix, index) = product;
        else if (start < block.start)
            HEAD(matrix, index) = product;
        else
            finish_row(operands, block.row + i, loaded, product);
    }
}

/* Loading the next block's entries early measured slower: the registers cost more than it saves. */
INLINE void multiply_units(struct matrix matrix, struct operands *operands, uint first, uint end,
                           __local struct local_memory *scratch)
{
    const uint item = get_local_id(0);
    struct block block = find_block(matrix, first, first < end ? end : 0);
#pragma unroll 1
    for (uint index = first; index < end; index++) {
        struct entries entries;
        load_entries(&entries, matrix, block.start + item, block.length - item);
        struct block next = find_block(matrix, index + 1, end);
        uint2 bounds = find_row(matrix, block, item);
        fill_slots(&entries, operands, block.length - item, scratch);
        barrier(CLK_LOCAL_MEM_FENCE);
        add_chunks(scratch, matrix.shape.has_long_rows ? block.length : 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        finish_rows(matrix, operands, index, block, bounds, scratch);
        barrier(CLK_LOCAL_MEM_FENCE);
        block = next;
    }
}
