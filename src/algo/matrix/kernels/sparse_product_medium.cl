/* C = AB on a GPU: rows that take a work-group each, and a hash table in its local memory.
 *
 * The group loads a chunk of A's row, with an entry for each work-item, and numbers the chunk's
 * products. It then takes a product for each work-item at a time, however long B's rows are. */

/* The parts of local memory; local_memory_of() in sparse_product_gpu.c has their sizes. Counting
 * uses only the first four. */
struct room {
    __local uint *shared;  /* one word */
    __local uint *ends;    /* for each entry of the chunk, the number after its last product */
    __local uint *offsets; /* and what turns the number of a product into its index in B */
    __local uint *keys;    /* for each slot, its column or NONE */
    __local uint *leaders; /* and the work-item that will add to it, or NONE */
    __local uint *masks;   /* for each leader, a bit for each work-item that has the same slot */
    __local real *factors, *products, *sums;
};

#define ROOM                                                                                       \
    {                                                                                              \
        words, words + 1, words + 1 + GROUP, words + 1 + 2 * GROUP, words + 1 + 2 * GROUP + slots, \
            words + 1 + 2 * GROUP + 2 * slots, reals, reals + GROUP, reals + 2 * GROUP             \
    }
#define MASK_WORDS ((GROUP + 31) / 32)

/* Inclusive, saturating sums over the first `width` work-items, which are also left in `ends`. */
INLINE uint scan_group(__local uint *ends, uint own, uint width)
{
    uint through = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    ends[ME] = through;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 1; distance < width; distance *= 2) {
        through = add_sat(through, ME >= distance ? ends[ME - distance] : 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        ends[ME] = through;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return through;
}

/* Loads `width` entries, and their values unless those are null. Returns the number of products, or
 * NONE if a row of B is longer than `most_length`. */
INLINE uint load_chunk(const struct room *room, __global const uint *a_columns,
                       __global const real *a_values, __global const uint *b_starts, uint entry,
                       uint width, uint most_length)
{
    uint start = 0, length = 0;
    real factor = 0;
    if (ME < width) {
        __global const uint *range = b_starts + a_columns[entry + ME];
        start = range[0];
        length = range[1] - start;
        factor = a_values ? a_values[entry + ME] : 0;
    }
    uint through = scan_group(room->ends, length > most_length ? NONE : length, width);
    room->offsets[ME] = start + length - through;
    if (a_values)
        room->factors[ME] = factor;
    barrier(CLK_LOCAL_MEM_FENCE);
    return room->ends[width - 1];
}

/* Which of the chunk's entries a product belongs to. */
INLINE uint entry_of(const struct room *room, uint width, uint number)
{
    uint low = 0;
    for (uint left = width; left > 1; left -= left / 2)
        low += room->ends[low + left / 2 - 1] <= number ? left / 2 : 0;
    return low;
}

/* Returns the column's slot, and tells whether it was free. */
INLINE uint insert(__local uint *keys, uint slots, uint column, bool *is_new)
{
    /* On llvmpipe 22.3, a value that is read in a loop's condition is lost after the loop. */
    uint slot = first_slot(column, slots), held = atomic_cmpxchg(keys + slot, NONE, column);
    while (held != NONE && held != column) {
        slot = next_slot(slot, slots);
        held = atomic_cmpxchg(keys + slot, NONE, column);
    }
    *is_new = held == NONE;
    return slot;
}

INLINE void record_row(__global uint *progress, __global uint *sorted, uint count, uint row,
                       bool fits)
{
    sorted[fits ? atomic_inc(progress + ROWS_COUNTED)
                : count - 1 - atomic_inc(progress + ROWS_PASSED_ON)] = row;
}

/* A work-item stops at its first column too many, so the table needs GROUP spare slots. */
__kernel void count_medium(PARAMETERS)
{
    const struct room room = ROOM;
    uint row = rows ? rows[first + get_group_id(0)] : get_group_id(0);
    uint entry = a_starts[row], end = a_starts[row + 1], products = 0, length = 0;
    for (uint slot = ME; slot < slots; slot += GROUP)
        room.keys[slot] = NONE;
    if (ME == 0)
        *room.shared = 0;
    bool fits = end - entry <= most_products;
    for (; entry < end && fits; entry += GROUP) {
        uint width = min(end - entry, GROUP);
        uint total = load_chunk(&room, a_columns, 0, b_starts, entry, width, most_length);
        products = add_sat(products, total);
        bool goes_on = products <= most_products, is_new;
        for (uint number = ME; number < total && goes_on; number += GROUP) {
            uint column = b_columns[room.offsets[entry_of(&room, width, number)] + number];
            insert(room.keys, slots, column, &is_new);
            goes_on = !is_new || atomic_inc(room.shared) < most_length;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        length = *room.shared;
        fits = products <= most_products && length <= most_length;
    }
    if (ME == 0) {
        c_starts[row] = length;
        add_entries(progress, fits ? length : 0, most_entries);
        record_row(progress, sorted, count, row, fits);
    }
}

INLINE void clear_table(const struct room *room, uint slots)
{
    for (uint slot = ME; slot < slots; slot += GROUP)
        room->keys[slot] = room->leaders[slot] = NONE;
    for (uint word = 0; word < MASK_WORDS; word++)
        room->masks[word * GROUP + ME] = 0;
}

/* Several work-items may have a product for one column. The first to come becomes their leader, and
 * after a barrier adds them all in the order of the work-items, so it does not matter who that is.
 * Returns the column's slot to the leader, and NONE to the others. */
INLINE uint offer_product(const struct room *room, uint slots, uint column, real product)
{
    bool is_new;
    uint slot = insert(room->keys, slots, column, &is_new);
    uint leader = atomic_cmpxchg(room->leaders + slot, NONE, ME);
    room->products[ME] = product;
    atomic_or(room->masks + ME / 32 * GROUP + (leader == NONE ? ME : leader), 1U << ME % 32);
    return leader == NONE ? slot : NONE;
}

INLINE real add_offered(const struct room *room, uint slot, real before)
{
    real sum = before;
    for (uint word = 0; word < MASK_WORDS; word++) {
        uint mask = room->masks[word * GROUP + ME];
        if (mask)
            room->masks[word * GROUP + ME] = 0;
        for (; mask; mask &= mask - 1)
            sum += room->products[word * 32 + 31 - clz(mask & -mask)];
    }
    room->leaders[slot] = NONE;
    return sum;
}

/* A bitonic sort whose comparisons all point one way, so that any length needs no padding. */
INLINE void sort_in_group(__local uint *columns, uint length)
{
    for (uint size = 2, step = 1; size / 2 < length;) {
        for (uint pair = ME, low; (low = 2 * pair - (pair & (step - 1))) < length; pair += GROUP) {
            uint high = low ^ (2 * step == size ? size - 1 : step);
            if (high < length) {
                uint one = columns[low], other = columns[high];
                columns[low] = min(one, other);
                columns[high] = max(one, other);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        bool is_merged = step == 1;
        step = is_merged ? size : step / 2;
        size = is_merged ? 2 * size : size;
    }
}

__kernel void fill_medium(PARAMETERS)
{
    const struct room room = ROOM;
    uint row = rows[first + get_group_id(0)];
    uint start = c_starts[row], length = c_starts[row + 1] - start;
    clear_table(&room, slots);
    for (uint slot = ME; slot < slots; slot += GROUP)
        room.sums[slot] = 0;
    if (ME == 0)
        *room.shared = 0;
    for (uint entry = a_starts[row], end = a_starts[row + 1]; entry < end; entry += GROUP) {
        uint width = min(end - entry, GROUP);
        uint total = load_chunk(&room, a_columns, a_values, b_starts, entry, width, NONE);
        for (uint done = 0; done < total; done += GROUP) {
            uint number = done + ME, slot = NONE;
            if (number < total) {
                uint i = entry_of(&room, width, number), j = room.offsets[i] + number;
                slot = offer_product(&room, slots, b_columns[j], room.factors[i] * b_values[j]);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (slot != NONE)
                room.sums[slot] = add_offered(&room, slot, room.sums[slot]);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }

    __local uint *columns = room.leaders;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint slot = ME; slot < slots; slot += GROUP)
        if (room.keys[slot] != NONE)
            columns[atomic_inc(room.shared)] = room.keys[slot];
    barrier(CLK_LOCAL_MEM_FENCE);
    sort_in_group(columns, length);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = ME; i < length; i += GROUP) {
        uint slot = first_slot(columns[i], slots);
        while (room.keys[slot] != columns[i])
            slot = next_slot(slot, slots);
        c_columns[start + i] = columns[i];
        c_values[start + i] = room.sums[slot];
    }
}
