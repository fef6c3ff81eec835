/* Small kernels that rearrange the arrays of matrices. Unless it says otherwise, a kernel has a
 * work-item for each of `count` elements, and some to spare. */

#define INLINE static inline __attribute__((always_inline))
#define real REAL
#define I get_global_id(0)

/* Goes before a loop that adds up. Intel's CPU runtime 2026.2 would reorder its terms. */
#define IN_ORDER _Pragma("clang loop vectorize(disable)")

/* How many of the sorted indexes are below `limit`. */
INLINE uint count_below(__global const uint *sorted, uint count, uint limit)
{
    uint low = 0, left = count;
    for (; left > 1; left -= left / 2)
        low += sorted[low + left / 2 - 1] < limit ? left / 2 : 0;
    return low + (left && sorted[low] < limit);
}

INLINE uint row_of_entry(__global const uint *starts, uint row_count, uint entry)
{
    return count_below(starts + 1, row_count, entry + 1);
}

/* Without `from`, writes each element's own index. */
__kernel void copy_indexes(uint count, __global const uint *from, __global uint *to)
{
    if (I < count)
        to[I] = from ? from[I] : I;
}

__kernel void look_up_indexes(uint count, __global const uint *table, __global uint *indexes)
{
    if (I < count)
        indexes[I] = table[indexes[I]];
}

__kernel void gather_values(uint count, __global const uint *order, __global const real *from,
                            __global real *to)
{
    if (I < count)
        to[I] = from[order[I]];
}

/* The row of each entry, or with `order`, of each that it names. */
__kernel void find_rows(uint count, __global const uint *order, __global const uint *starts,
                        uint row_count, __global uint *rows)
{
    if (I < count)
        rows[I] = row_of_entry(starts, row_count, order ? order[I] : I);
}

__kernel void find_starts(uint count, __global const uint *sorted_rows, uint entry_count,
                          __global uint *starts)
{
    if (I < count)
        starts[I] = count_below(sorted_rows, entry_count, I);
}
