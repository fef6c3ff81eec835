/* C = AB on a GPU: rows of any length. This follows arrays.cl, and sparse_product_long.c has the
 * method. The long rows' entries in A are numbered in one sequence, and so are their products. */

#define LONG_ROWS __global const uint *rows, __global const uint *first_entries, uint row_count

/* Where a numbered entry of the `index`-th long row is in A. */
#define PLACE_IN_A(index, entry) (a_starts[rows[index]] + ((entry)-first_entries[index]))

__kernel void count_long_entries(uint count, __global const uint *rows,
                                 __global const uint *a_starts, __global uint *lengths)
{
    if (I < count)
        lengths[I] = a_starts[rows[I] + 1] - a_starts[rows[I]];
}

__kernel void count_long_products(uint count, LONG_ROWS, __global const uint *a_starts,
                                  __global const uint *a_columns, __global const uint *b_starts,
                                  __global ulong *lengths)
{
    if (I >= count)
        return;
    uint index = row_of_entry(first_entries, row_count, I);
    __global const uint *range = b_starts + a_columns[PLACE_IN_A(index, I)];
    lengths[I] = range[1] - range[0];
}

__kernel void find_first_products(uint count, __global const uint *first_entries,
                                  __global const ulong *of_entries, __global ulong *of_rows)
{
    if (I < count)
        of_rows[I] = of_entries[first_entries[I]];
}

/* A key has the index of the row above the `shift` bits of the column. `products` may be null. */
__kernel void expand_products(uint count, ulong first, LONG_ROWS, __global const uint *a_starts,
                              __global const uint *a_columns, __global const real *a_values,
                              __global const uint *b_starts, __global const uint *b_columns,
                              __global const real *b_values, __global const ulong *first_products,
                              uint shift, __global ulong *keys, __global real *products)
{
    if (I >= count)
        return;
    ulong number = first + I;
    uint entry = 0;
    for (uint left = first_entries[row_count]; left > 1; left -= left / 2)
        entry += first_products[entry + left / 2] <= number ? left / 2 : 0;
    uint index = row_of_entry(first_entries, row_count, entry), i = PLACE_IN_A(index, entry);
    uint j = b_starts[a_columns[i]] + (uint)(number - first_products[entry]);
    keys[I] = (ulong)index << shift | b_columns[j];
    if (products)
        products[I] = a_values[i] * b_values[j];
}

/* A run is the sorted products of one key, and `runs` has the start of each. The sort has left each
 * row's products in the places that they had. */
#define RUNS                                                                                       \
    __global const uint *runs, uint run_count, ulong first, __global const ulong *row_products
#define FIRST_RUN(index) count_below(runs, run_count, (uint)(row_products[index] - first))

__kernel void count_runs(uint count, uint first_index, __global const uint *rows, RUNS,
                         __global uint *c_starts)
{
    uint index = first_index + I;
    if (I < count)
        c_starts[rows[index]] = FIRST_RUN(index + 1) - FIRST_RUN(index);
}

/* `fault` gets a row with a run of more than `most_terms`. */
__kernel void add_runs(__global const uint *rows, RUNS, uint product_count, uint shift,
                       __global const ulong *keys, __global const real *products,
                       __global const uint *c_starts, __global uint *c_columns,
                       __global real *c_values, uint most_terms, __global uint *fault)
{
    if (I >= run_count)
        return;
    uint begin = runs[I], end = I + 1 < run_count ? runs[I + 1] : product_count;
    uint index = keys[begin] >> shift, place = c_starts[rows[index]] + (I - FIRST_RUN(index));
    if (end - begin > most_terms)
        atomic_min(fault, rows[index]);
    real sum = 0;
    IN_ORDER
    for (uint i = begin; i < end; i++)
        sum += products[i];
    c_columns[place] = keys[begin] & ((1UL << shift) - 1);
    c_values[place] = sum;
}
