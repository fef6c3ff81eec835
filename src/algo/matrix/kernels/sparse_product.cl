/* What the CPU's and the GPU's kernels for C = AB share.
 *
 * A first pass counts the entries of each row of C, and a second fills them in. Each entry starts
 * at zero, and its products are rounded and added in the order of A's entries and then of B's. So
 * the result is that of a plain loop, whichever kernel makes it. */

#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define real REAL
#define NONE UINT_MAX

/* While rows are counted, c_starts gets their lengths, and C's other arrays are null. */
#define MATRIX_PARAMETERS                                                                          \
    __global const uint *a_starts, __global const uint *a_columns, __global const real *a_values,  \
        __global const uint *b_starts, __global const uint *b_columns,                             \
        __global const real *b_values, __global uint *c_starts, __global uint *c_columns,          \
        __global real *c_values, __global uint *progress, uint most_entries, uint column_count

INLINE void add_entries(__global uint *progress, uint count, uint most_entries)
{
    if (add_sat(atomic_add(progress + COUNTED_ENTRIES, count), count) > most_entries)
        atomic_or(progress + IS_TOO_LARGE, 1);
}
