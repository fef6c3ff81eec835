/* Changing the type or the layout of a matrix. This follows arrays.cl. */

/* `real` is the wider of the two types. Each side has one pointer that is not null. For CSR, the
 * values are one row. `fault` gets the least row that has a value beyond the range of float. */
__kernel void convert_values(ulong count, ulong row_length, ulong pitch, __global const real *from,
                             __global const float *from_floats, __global real *to,
                             __global float *to_floats, __global const uint *starts, uint row_count,
                             __global uint *fault)
{
    if (I >= count)
        return;
    size_t row = starts ? 0 : I / row_length, place = I + row * (pitch - row_length);
    real value = from ? from[place] : from_floats[place];
    if (to)
        to[I] = value;
    else
        to_floats[I] = value;
    if (!to && isinf((float)value) && !isinf(value))
        atomic_min(fault, starts ? row_of_entry(starts, row_count, I) : (uint)row);
}

/* The matrix has no repeats. */
__kernel void scatter_entries(uint count, __global const uint *starts, uint row_count,
                              __global const uint *columns, __global const real *values,
                              ulong pitch, __global real *dense)
{
    if (I < count)
        dense[row_of_entry(starts, row_count, I) * pitch + columns[I]] = values[I];
}

/* A work-item takes a piece of a dense row. Without `columns`, it writes the number of its values
 * that are not zero to `places`. With them, it copies those to where `places` says. */
__kernel void compress_pieces(ulong count, uint piece_length, uint pieces_per_row,
                              uint column_count, __global const real *dense, ulong pitch,
                              __global uint *places, __global uint *starts, __global uint *columns,
                              __global real *values)
{
    if (I >= count)
        return;
    size_t row = I / pieces_per_row;
    uint first = I % pieces_per_row * piece_length, place = columns ? places[I] : 0;
    for (uint column = first; column < min(first + piece_length, column_count); column++) {
        real value = dense[row * pitch + column];
        if (columns && value != 0) {
            columns[place] = column;
            values[place] = value;
        }
        place += value != 0;
    }
    if (!columns)
        places[I] = place;
    else if (first + piece_length >= column_count)
        starts[row + 1] = place;
}
