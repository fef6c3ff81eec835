/* C = AB on a GPU: what all its kernels share, and those for short rows, of which a work-item takes
 * one. sparse_product_gpu.c explains the classes of rows.
 *
 * A launch works on the `count` rows from rows[first] on; without `rows`, on all. One that counts
 * writes the rows that fit its class to the front of `sorted`, and the others to the back. An
 * empty row needs no filling, and is in neither list. */

#define PARAMETERS                                                                                 \
    MATRIX_PARAMETERS, __global const uint *rows, uint first, uint count, __global uint *sorted,   \
        uint most_length, uint most_products, uint slots, __local real *reals, __local uint *words

#define ME ((uint)get_local_id(0))
#define GROUP ((uint)get_local_size(0))

/* Tables are hashed by Fibonacci's multiplier, and probed linearly. */
INLINE uint first_slot(uint column, uint slots)
{
    return mul_hi(column * 2654435761U, slots);
}

INLINE uint next_slot(uint slot, uint slots)
{
    return slot + 1 < slots ? slot + 1 : 0;
}

/* The work-items' tables are interleaved, so that each stays in one bank of local memory. */
#define OWN(slot) ((slot)*GROUP + ME)

/* Where the column is, or else the free place for it. */
INLINE uint find_own(__local const uint *keys, uint slots, uint column)
{
    uint slot = first_slot(column, slots);
    while (keys[OWN(slot)] != column && keys[OWN(slot)] != NONE)
        slot = next_slot(slot, slots);
    return OWN(slot);
}

__kernel void count_short(PARAMETERS)
{
    __local uint *keys = words, *tally = words + slots * GROUP;
    if (ME == 0)
        tally[0] = tally[1] = tally[2] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint index = get_global_id(0), row = 0, length = 0, place = 0;
    bool fits = false;
    if (index < count) {
        row = rows ? rows[first + index] : index;
        uint begin = a_starts[row], end = a_starts[row + 1], products = 0, longest = 0;
        fits = end - begin <= most_products;
        for (uint i = begin; i < (fits ? end : begin); i++) {
            uint own = b_starts[a_columns[i] + 1] - b_starts[a_columns[i]];
            products += own;
            longest = max(longest, own);
        }
        fits = fits && longest <= most_length && products <= most_products;
        for (uint slot = 0; fits && slot < slots; slot++)
            keys[OWN(slot)] = NONE;
        for (uint i = begin; i < end && fits; i++) {
            __global const uint *range = b_starts + a_columns[i];
            for (uint j = range[0], last = range[1]; j < last && fits; j++) {
                uint column = b_columns[j], at = find_own(keys, slots, column);
                length += keys[at] == NONE;
                keys[at] = column;
                fits = length <= most_length;
            }
        }
        if (fits)
            c_starts[row] = length;
        if (fits && length) {
            place = atomic_inc(tally);
            atomic_add(tally + 2, length);
        } else if (!fits) {
            place = atomic_inc(tally + 1);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ME == 0) {
        tally[0] = atomic_add(progress + ROWS_COUNTED, tally[0]);
        tally[1] = atomic_add(progress + ROWS_PASSED_ON, tally[1]);
        add_entries(progress, tally[2], most_entries);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (index < count && (length || !fits))
        sorted[fits ? tally[0] + place : count - 1 - tally[1] - place] = row;
}

__kernel void fill_short(PARAMETERS)
{
    if (get_global_id(0) >= count)
        return;
    __local uint *keys = words;
    __local real *sums = reals;
    uint row = rows[first + get_global_id(0)];
    for (uint slot = 0; slot < slots; slot++)
        keys[OWN(slot)] = NONE;
    for (uint i = a_starts[row], end = a_starts[row + 1]; i < end; i++) {
        __global const uint *range = b_starts + a_columns[i];
        real factor = a_values[i];
        for (uint j = range[0], last = range[1]; j < last; j++) {
            real product = factor * b_values[j];
            uint column = b_columns[j], at = find_own(keys, slots, column);
            sums[at] = (keys[at] == NONE ? 0 : sums[at]) + product;
            keys[at] = column;
        }
    }

    uint length = 0, start = c_starts[row];
    for (uint slot = 0; slot < slots; slot++)
        if (keys[OWN(slot)] != NONE) {
            keys[OWN(length)] = keys[OWN(slot)];
            sums[OWN(length)] = sums[OWN(slot)];
            length++;
        }
    /* Counting the lower columns takes more steps than a sort, but the same in all work-items. */
    for (uint i = 0; i < length; i++) {
        uint column = keys[OWN(i)], place = start;
        for (uint j = 0; j < length; j++)
            place += keys[OWN(j)] < column;
        c_columns[place] = column;
        c_values[place] = sums[OWN(i)];
    }
}
