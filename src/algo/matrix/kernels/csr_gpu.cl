/* CSR rows on a GPU. A group reads a block's entries in order, whatever rows they are in, and
 * leaves their products in slots of local memory. The slots after those get the starts of the
 * block's rows. Then each work-item adds up whole rows. If some are long, the slots are first added
 * up in chunks, so that a long row takes few steps. */

#define OWNERS GROUP
#define SLOTS (GROUP * ITEMS)
#define CHUNK 8

/* A gap after each 128 bytes keeps rows of even lengths out of each other's memory banks. */
#ifndef NO_PAD
#define PADDED(slot) ((slot) + (slot) / (128 / WIDEST))
#else
#define PADDED(slot) (slot)
#endif

#if WIDEST == 8
#define bits ulong
#else
#define bits uint
#endif
#define as_bits JOIN(as_, bits)
#define as_sum JOIN(as_, SUM)

struct local_memory {
    union {
        bits slots[PADDED(SLOTS)];
        pair pairs[GROUP];
    };
    sum chunks[SLOTS / CHUNK];
};

struct block {
    uint row, rows, start, length;
};

/* This work-item's share of a block's slots. An index is a column or a row's start. */
struct entries {
    uint indexes[ITEMS];
    real values[ITEMS];
};

/* The matrix is read once, so it should not push the vector out of the caches. */
#if HAS_STREAMING_LOADS && !defined(NO_STREAM)
#ifdef CS
#define LOAD_ONCE "ld.global.cs.nc"
#else
#define LOAD_ONCE "ld.global.nc.L1::no_allocate"
#endif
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

INLINE void load_entries(struct entries *entries, struct matrix matrix, struct block block)
{
    int item = get_local_id(0), length = block.length - item, used = length + block.rows;
    __global const real *values = matrix.values + block.start + item;
    __global const uint *columns = matrix.columns + block.start + item;
    __global const uint *starts = matrix.row_starts + block.row - length;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        int slot = i * GROUP;
        entries->indexes[i] =
            slot <= used ? load_index((slot < length ? columns : starts) + slot) : 0;
        entries->values[i] = slot < length ? load_value(values + slot) : 0;
    }
}

INLINE void fill_slots(const struct entries *entries, const struct operands *operands, uint length,
                       __local struct local_memory *scratch)
{
    uint item = get_local_id(0);
    sum inputs[ITEMS];
#pragma unroll
    for (uint i = 0; i < ITEMS; i++)
        inputs[i] = load_input(operands, item + i * GROUP < length ? entries->indexes[i] : 0);
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        uint slot = item + i * GROUP;
        sum product = TERM((sum)entries->values[i], inputs[i]);
        scratch->slots[PADDED(slot)] = slot < length ? as_bits(product) : entries->indexes[i];
    }
}

INLINE sum add_slots(__local const struct local_memory *scratch, uint from, uint to)
{
    sum total = 0;
#pragma unroll 4
    for (uint slot = from; slot < to; slot++)
        total += as_sum(scratch->slots[PADDED(slot)]);
    return total;
}

INLINE void add_chunks(__local struct local_memory *scratch, uint length)
{
#pragma unroll 1
    for (uint chunk = get_local_id(0); chunk < length / CHUNK; chunk += GROUP) {
        __local const bits *slots = scratch->slots + PADDED(chunk * CHUNK);
        sum total = 0;
#pragma unroll
        for (uint i = 0; i < CHUNK; i++)
            total += as_sum(slots[i]);
        scratch->chunks[chunk] = total;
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

/* `loaded` is for the work-item's first row. The row after the block's last is its tail. */
INLINE void finish_rows(struct matrix matrix, struct operands *operands, uint index,
                        struct block block, struct row loaded,
                        __local const struct local_memory *scratch)
{
#pragma unroll 1
    for (uint i = get_local_id(0); i < block.rows + (matrix.shape.cut_count > 0); i += GROUP) {
        uint start = (uint)scratch->slots[PADDED(block.length + i)], to = block.length;
        if (i < block.rows)
            to = (uint)scratch->slots[PADDED(block.length + i + 1)] - block.start;
        if (i < block.rows && i >= GROUP)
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

/* The next block's entries are loaded while this block's rows are added up. */
INLINE void multiply_units(struct matrix matrix, struct operands *operands, uint first, uint end,
                           __local struct local_memory *scratch)
{
    struct block block = find_block(matrix, first, first < end ? end : 0);
    struct entries entries;
    load_entries(&entries, matrix, block);
    for (uint index = first; index < end; index++) {
        struct block next = find_block(matrix, index + 1, end);
        struct row loaded = {0};
        if (get_local_id(0) < block.rows)
            loaded = load_row(operands, block.row + get_local_id(0));
        fill_slots(&entries, operands, block.length, scratch);
        load_entries(&entries, matrix, next);
        barrier(CLK_LOCAL_MEM_FENCE);
        add_chunks(scratch, matrix.shape.has_long_rows ? block.length : 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        finish_rows(matrix, operands, index, block, loaded, scratch);
        barrier(CLK_LOCAL_MEM_FENCE);
        block = next;
    }
}
