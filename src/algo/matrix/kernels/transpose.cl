/* Transposing a matrix. This follows arrays.cl. */

/* The transpose on a CPU is a counting sort, where each work-item has `span` of the columns. A
 * column's length, and then its next free place, is kept where its end will be. */
__kernel void count_columns(uint span, uint entry_count, __global const uint *columns,
                            __global uint *new_starts)
{
    uint first = I * span;
    for (size_t i = 0; i < entry_count; i++)
        if (columns[i] - first < span)
            new_starts[columns[i] + 1]++;
}

__kernel void scatter_columns(uint span, uint row_count, __global const uint *starts,
                              __global const uint *columns, __global const real *values,
                              __global uint *new_starts, __global uint *new_columns,
                              __global real *new_values, __global uint *order)
{
    uint first = I * span;
    for (uint row = 0; row < row_count; row++)
        for (uint i = starts[row], end = starts[row + 1]; i < end; i++)
            if (columns[i] - first < span) {
                uint place = new_starts[columns[i] + 1]++;
                new_columns[place] = row;
                new_values[place] = values[i];
                if (order)
                    order[place] = i;
            }
}

/* A work-item takes DENSE_RUN elements of a column, so that both sides use whole cache lines. */
#define DENSE_RUN 8

__kernel void transpose_dense(uint row_count, uint column_count, __global const real *from,
                              ulong pitch, __global real *to)
{
    size_t column = I % column_count, first = I / column_count * DENSE_RUN;
    for (size_t row = first; row < first + DENSE_RUN && row < row_count; row++)
        to[column * row_count + row] = from[row * pitch + column];
}
