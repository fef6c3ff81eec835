/* Making CSR of triplets. This follows arrays.cl. A key has a triplet's row above the `shift` bits
 * of its column. `firsts` tells where each entry's triplets begin among the sorted ones, and is
 * null if there are no repeats. */

INLINE uint first_triplet(__global const uint *firsts, uint entry, uint count, uint triplet_count)
{
    return entry == count ? triplet_count : firsts ? firsts[entry] : entry;
}

__kernel void make_keys(uint count, __global const uint *rows, __global const uint *columns,
                        uint row_count, uint column_count, uint shift, __global ulong *keys,
                        __global uint *fault)
{
    if (I >= count)
        return;
    keys[I] = (ulong)rows[I] << shift | columns[I];
    if (rows[I] >= row_count || columns[I] >= column_count)
        atomic_min(fault, (uint)I);
}

/* `fault` gets the first triplet of a place that has more than `most_repeats`. */
__kernel void split_keys(uint count, __global const ulong *keys, uint shift,
                         __global const uint *order, __global const uint *firsts,
                         uint triplet_count, uint most_repeats, __global uint *rows,
                         __global uint *columns, __global uint *fault)
{
    if (I >= count)
        return;
    uint first = first_triplet(firsts, I, count, triplet_count);
    rows[I] = keys[first] >> shift;
    columns[I] = keys[first] & ((1UL << shift) - 1);
    if (first_triplet(firsts, I + 1, count, triplet_count) - first > most_repeats)
        atomic_min(fault, order[first]);
}

__kernel void add_triplets(uint count, __global const uint *order, __global const uint *firsts,
                           uint triplet_count, __global const real *given, __global real *values)
{
    if (I >= count)
        return;
    uint i = first_triplet(firsts, I, count, triplet_count);
    uint end = first_triplet(firsts, I + 1, count, triplet_count);
    real sum = given[order[i]];
    IN_ORDER
    while (++i < end)
        sum += given[order[i]];
    values[I] = sum;
}
