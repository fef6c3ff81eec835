/* Checking CSR's indexes, and dividing it into blocks. analysis.c says what those are. */

/* A group takes `span` indexes in a row. */
#define FOR_EACH(i, count, span)                                                                   \
    for (size_t i = get_group_id(0) * (span) + get_local_id(0),                                    \
                end = min((get_group_id(0) + 1) * (span), (size_t)(count));                        \
         i < end; i += get_local_size(0))

__kernel void survey_rows(__global const uint *row_starts, uint row_count, uint span,
                          __global struct row_survey *survey)
{
    __local uint longest_in_group;
    if (get_local_id(0) == 0)
        longest_in_group = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint longest = 0, falling = NO_ROW;
    FOR_EACH(row, row_count, span)
    {
        uint start = row_starts[row], after = row_starts[row + 1];
        longest = max(longest, after - start);
        falling = min(falling, after < start ? (uint)row : NO_ROW);
    }
    if (falling != NO_ROW)
        atomic_min(&survey->falling_row, falling);
    atomic_max(&longest_in_group, longest);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_max(&survey->longest_row, longest_in_group);
    if (get_global_id(0) == 0) {
        survey->first_start = row_starts[0];
        survey->last_start = row_starts[row_count];
    }
}

/* The first row that ends at `place` or later. The end of each row before it counts as
 * `row_weight` places. */
static uint find_row(__global const uint *row_starts, uint row_count, ulong place, uint row_weight)
{
    uint low = 0, high = row_count;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if ((ulong)middle * row_weight + row_starts[middle + 1] < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

__kernel void check_columns(__global const uint *row_starts, __global const uint *columns,
                            uint row_count, uint column_count, uint span,
                            __global struct row_survey *survey)
{
    uint bad = NO_ROW, entry_count = row_starts[row_count];
    FOR_EACH(entry, entry_count, span)
    {
        bad = min(bad, columns[entry] >= column_count ? (uint)entry : NO_ROW);
    }
    if (bad != NO_ROW)
        atomic_min(&survey->bad_column_row, find_row(row_starts, row_count, bad + 1, 0));
}

/* `ends_cut_row` gets a flag for each block. If it is null, blocks begin where rows do. */
__kernel void divide_rows(__global const uint *row_starts, uint row_count, uint block_size,
                          uint block_count, uint span, __global uint2 *blocks,
                          __global uint *ends_cut_row)
{
    FOR_EACH(block, block_count + 1, span)
    {
        ulong place = min((ulong)block * block_size, (ulong)row_count + row_starts[row_count]);
        uint row = find_row(row_starts, row_count, place, 1);
        uint entry = ends_cut_row ? (uint)(place - row) : row_starts[row];
        blocks[block] = (uint2)(row, entry);
        if (ends_cut_row && block < block_count)
            ends_cut_row[block] =
                row_starts[row] < entry && (ulong)row + row_starts[row + 1] < place + block_size;
    }
}
