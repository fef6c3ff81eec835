/* C = AB on a GPU: rows of any length. A work-group takes up to `turns` of them, one at a time.
 *
 * It marks a row's columns in its own bitmap in global memory, which is all zeros between rows. The
 * bits below a column give its place in the row, so the sums are added up in C, and need no sort.
 * A block is 256 bits. It has a further word, which is zero if the block is empty, and after
 * number_blocks() is one more than the number of bits in the blocks before it. */

#define BOTH_FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

struct bitmap {
    __global uint *bits, *blocks;
};

/* Rounded up so that every bitmap is aligned for uint8. */
#define BLOCK_COUNT ((column_count + 2047) / 2048 * 8)
#define BITMAP                                                                                     \
    {                                                                                              \
        bitmaps + get_group_id(0) * 9 * BLOCK_COUNT,                                               \
            bitmaps + (get_group_id(0) * 9 + 8) * BLOCK_COUNT                                      \
    }
#define BLOCK_BITS(bitmap, block) ((__global uint8 *)(bitmap)->bits)[block]

INLINE uint count_bits(uint8 bits)
{
    uint8 counts = popcount(bits);
    uint4 halves = counts.lo + counts.hi;
    return halves.x + halves.y + halves.z + halves.w;
}

INLINE uint take_row(const struct room *room, __global uint *progress)
{
    barrier(BOTH_FENCES);
    if (ME == 0)
        *room->shared = take_rows(progress, 1);
    barrier(BOTH_FENCES);
    return *room->shared;
}

/* Returns false, with only some columns marked, if the row has too many products. */
INLINE bool mark_columns(const struct room *room, const struct bitmap *bitmap,
                         __global const uint *a_range, __global const uint *a_columns,
                         __global const uint *b_starts, __global const uint *b_columns,
                         uint most_products)
{
    uint products = 0;
    for (uint entry = a_range[0], end = a_range[1]; entry < end; entry += GROUP) {
        uint width = min(end - entry, GROUP);
        uint total = load_chunk(room, a_columns, 0, b_starts, entry, width, NONE);
        products = add_sat(products, max(total, width));
        for (uint number = ME; number < (products <= most_products ? total : 0); number += GROUP) {
            uint column = b_columns[room->offsets[entry_of(room, width, number)] + number];
            atomic_or(bitmap->bits + column / 32, 1U << column % 32);
            bitmap->blocks[column / 256] = 1;
        }
    }
    barrier(BOTH_FENCES);
    return products <= most_products;
}

/* Returns how many bits this work-item has cleared, if they are wanted. */
INLINE uint clear_bitmap(const struct bitmap *bitmap, uint block_count, bool counts)
{
    uint cleared = 0;
    for (uint block = ME; block < block_count; block += GROUP)
        if (bitmap->blocks[block]) {
            cleared += counts ? count_bits(BLOCK_BITS(bitmap, block)) : 0;
            BLOCK_BITS(bitmap, block) = 0;
            bitmap->blocks[block] = 0;
        }
    return cleared;
}

__kernel void count_long(PARAMETERS)
{
    const struct room room = ROOM;
    const struct bitmap bitmap = BITMAP;
    uint index = take_row(&room, progress);
    for (uint turn = 1; index < count; turn++) {
        uint row = rows ? rows[first + index] : index;
        bool fits = mark_columns(&room, &bitmap, a_starts + row, a_columns, b_starts, b_columns,
                                 most_products);
        uint length = scan_group(room.ends, clear_bitmap(&bitmap, BLOCK_COUNT, true), GROUP);
        barrier(BOTH_FENCES);
        if (ME == GROUP - 1) {
            c_starts[row] = length;
            add_entries(progress, length, most_entries);
            record_row(progress, sorted, count, row, fits);
            *room.shared = turn < turns ? take_rows(progress, 1) : NONE;
        }
        barrier(BOTH_FENCES);
        index = *room.shared;
    }
}

/* Each work-item numbers a run of neighbouring blocks. */
INLINE void number_blocks(const struct room *room, const struct bitmap *bitmap, uint block_count)
{
    uint run = (block_count + GROUP - 1) / GROUP, own = 0;
    uint begin = ME * run, end = min(begin + run, block_count);
    for (uint block = begin; block < end; block++)
        if (bitmap->blocks[block])
            own += bitmap->blocks[block] = count_bits(BLOCK_BITS(bitmap, block));
    uint before = scan_group(room->ends, own, GROUP) - own;
    for (uint block = begin; block < end; block++) {
        uint bits = bitmap->blocks[block];
        if (bits)
            bitmap->blocks[block] = before + 1;
        before += bits;
    }
    barrier(BOTH_FENCES);
}

INLINE uint place_in_row(const struct bitmap *bitmap, uint column)
{
    uint8 word = (uint8)(0, 1, 2, 3, 4, 5, 6, 7), own = column / 32 % 8;
    uint8 below = as_uint8(word < own) | (as_uint8(word == own) & ((1U << column % 32) - 1));
    return bitmap->blocks[column / 256] - 1 + count_bits(BLOCK_BITS(bitmap, column / 256) & below);
}

/* The table only finds the products of one step that share a column, and is emptied after each. */
__kernel void fill_long(PARAMETERS)
{
    const struct room room = ROOM;
    const struct bitmap bitmap = BITMAP;
    clear_table(&room, slots);
    uint index = take_row(&room, progress);
    for (uint turn = 1; index < count; turn++) {
        uint row = rows[first + index], start = c_starts[row];
        for (uint i = start + ME; i < c_starts[row + 1]; i += GROUP)
            c_values[i] = 0;
        mark_columns(&room, &bitmap, a_starts + row, a_columns, b_starts, b_columns, NONE);
        number_blocks(&room, &bitmap, BLOCK_COUNT);
        for (uint entry = a_starts[row], end = a_starts[row + 1]; entry < end; entry += GROUP) {
            uint width = min(end - entry, GROUP);
            uint total = load_chunk(&room, a_columns, a_values, b_starts, entry, width, NONE);
            for (uint done = 0; done < total; done += GROUP) {
                uint number = done + ME, slot = NONE, column = 0, place = 0;
                if (number < total) {
                    uint i = entry_of(&room, width, number), j = room.offsets[i] + number;
                    real product = room.factors[i] * b_values[j];
                    column = b_columns[j];
                    place = start + place_in_row(&bitmap, column);
                    slot = offer_product(&room, slots, column, product);
                }
                barrier(CLK_LOCAL_MEM_FENCE);
                if (slot != NONE) {
                    c_values[place] = add_offered(&room, slot, c_values[place]);
                    c_columns[place] = column;
                    room.keys[slot] = NONE;
                }
                barrier(BOTH_FENCES);
            }
        }
        barrier(BOTH_FENCES);
        clear_bitmap(&bitmap, BLOCK_COUNT, false);
        if (ME == 0)
            *room.shared = turn < turns ? take_rows(progress, 1) : NONE;
        barrier(BOTH_FENCES);
        index = *room.shared;
    }
}
