/* C = AB on a CPU, by Gustavson's method. Each work-item takes runs of rows until none is left. It
 * has a mark and a sum for every column, and the mark is the last row that had this column. */

#define PARAMETERS                                                                                 \
    MATRIX_PARAMETERS, uint row_count, uint run, __global uint *all_marks, __global real *all_sums

/* The first of the next `count` rows, or NONE if the work has been given up. */
INLINE uint take_rows(__global uint *progress, uint count)
{
    return atomic_or(progress + IS_TOO_LARGE, 0) ? NONE : atomic_add(progress + ROWS_TAKEN, count);
}

INLINE __global uint *cleared_marks(__global uint *all_marks, uint column_count)
{
    __global uint *marks = all_marks + get_global_id(0) * column_count;
    for (uint column = 0; column < column_count; column++)
        marks[column] = NONE;
    return marks;
}

/* Counts, for each row, only the longest of the rows of B that it adds up. */
__kernel void count_longest(PARAMETERS)
{
    for (uint first; (first = take_rows(progress, run)) < row_count;) {
        uint total = 0;
        for (uint row = first; row < min(first + run, row_count); row++) {
            uint longest = 0;
            for (uint i = a_starts[row]; i < a_starts[row + 1]; i++)
                longest = max(longest, b_starts[a_columns[i] + 1] - b_starts[a_columns[i]]);
            total = add_sat(total, longest);
        }
        add_entries(progress, total, most_entries);
    }
}

__kernel void count_rows(PARAMETERS)
{
    __global uint *marks = cleared_marks(all_marks, column_count);
    for (uint first; (first = take_rows(progress, run)) < row_count;) {
        uint total = 0;
        for (uint row = first; row < min(first + run, row_count); row++) {
            uint length = 0;
            for (size_t i = a_starts[row], end = a_starts[row + 1]; i < end; i++) {
                __global const uint *range = b_starts + a_columns[i];
                for (size_t j = range[0], last = range[1]; j < last; j++) {
                    uint column = b_columns[j];
                    length += marks[column] != row;
                    marks[column] = row;
                }
            }
            c_starts[row] = length;
            total = add_sat(total, length);
        }
        add_entries(progress, total, most_entries);
    }
}

INLINE void insertion_sort(__global uint *columns, size_t length, size_t gap)
{
    for (size_t i = gap; i < length; i++) {
        uint column = columns[i];
        size_t place = i;
        for (; place >= gap && columns[place - gap] > column; place -= gap)
            columns[place] = columns[place - gap];
        columns[place] = column;
    }
}

/* Shell's sort. A row that has many of all columns is read off the marks. */
INLINE void sort_row(__global uint *columns, uint length, __global const uint *marks, uint row,
                     uint column_count)
{
    if (length > column_count / 64 && length > 32) {
        for (uint column = 0, place = 0; place < length; column++) {
            columns[place] = column;
            place += marks[column] == row;
        }
        return;
    }
    for (uint gap = length / 8; gap > 3; gap = gap / 7 * 3 + 1)
        insertion_sort(columns, length, gap | 1);
    insertion_sort(columns, length, 1);
}

__kernel void fill_rows(PARAMETERS)
{
    __global uint *marks = cleared_marks(all_marks, column_count);
    __global real *sums = all_sums + get_global_id(0) * column_count;
    for (uint first; (first = take_rows(progress, run)) < row_count;)
        for (uint row = first; row < min(first + run, row_count); row++) {
            __global uint *columns = c_columns + c_starts[row];
            __global real *values = c_values + c_starts[row];
            uint length = 0;
            for (size_t i = a_starts[row], end = a_starts[row + 1]; i < end; i++) {
                __global const uint *range = b_starts + a_columns[i];
                real factor = a_values[i];
                for (size_t j = range[0], last = range[1]; j < last; j++) {
                    uint column = b_columns[j];
                    real sum = 0;
                    if (marks[column] == row) {
                        sum = sums[column];
                    } else {
                        marks[column] = row;
                        columns[length++] = column;
                    }
                    sums[column] = sum + factor * b_values[j];
                }
            }
            sort_row(columns, length, marks, row, column_count);
            for (uint i = 0; i < length; i++)
                values[i] = sums[columns[i]];
        }
}
