/* One look at a new matrix: it inverts the diagonal, and finds what is wrong and which method
 * suits. Each work-item takes a run of rows by itself. For a dense matrix `row_starts` is null. */

/* Equal for an entry and its mirror image, and unrelated for any other two. */
INLINE uint2 hash_entry(uint row, uint column, real value)
{
#if WIDEST == 8
    ulong bits = as_ulong((double)value);
#else
    ulong bits = as_uint(value);
#endif
    ulong hash = upsample(min(row, column), max(row, column)) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 31 ^ bits) * 0xd6e8feb86659fd93;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return as_uint2(hash ^ hash >> 32);
}

#define LONGEST_SEARCH 1024
#define NOISE (sizeof(real) == 8 ? 0x1p-48f : 0x1p-21f)

/* A sparse matrix's entry, less its mirror image. Repeats add up, and long rows count as equal. */
INLINE real skew_of(__global const real *values, __global const uint *columns,
                    __global const uint *row_starts, uint row, uint column)
{
    real difference = 0;
    if (row_starts[row + 1] - row_starts[row] > LONGEST_SEARCH ||
        row_starts[column + 1] - row_starts[column] > LONGEST_SEARCH)
        return 0;
    for (uint i = row_starts[row]; i < row_starts[row + 1]; i++)
        difference += columns[i] == column ? values[i] : 0;
    for (uint i = row_starts[column]; i < row_starts[column + 1]; i++)
        difference -= columns[i] == row ? values[i] : 0;
    return difference;
}

__kernel void inspect(__global const real *values, __global const uint *columns,
                      __global const uint *row_starts, __global real *vectors,
                      __global struct findings *all, uint4 shape)
{
    uint n = SHAPE_N(shape), first = get_global_id(0) * SHAPE_UNITS_PER_GROUP(shape);
    struct findings found = {NO_ROW, NO_ROW, 0, 0, INT_MAX, INT_MIN, .weakest = 1};
    uint2 asymmetry = 0;
    for (uint row = first; row < n && row - first < SHAPE_UNITS_PER_GROUP(shape); row++) {
        size_t start = row_starts ? row_starts[row] : (size_t)row * SHAPE_PITCH(shape);
        uint length = row_starts ? row_starts[row + 1] - start : n;
        real diagonal = 0, others = 0, total = 0, zero = 0;
        ulong distance = 0;
        for (uint i = 0; i < length; i++) {
            uint column = row_starts ? columns[start + i] : i;
            real value = values[start + i];
            zero += 0 * value;
            total += value;
            distance += abs_diff(column, row);
            diagonal += column == row ? value : 0;
            others += column == row ? 0 : fabs(value);
            if (column != row && value != 0)
                asymmetry += hash_entry(row, column, value) * (column > row ? 1u : -1u);
        }
        if (zero != 0 || isinf(diagonal))
            found.not_finite_row = min(found.not_finite_row, row);
        found.has_positive |= diagonal > 0;
        found.has_negative |= diagonal < 0;
        real inverse = 1 / diagonal;
        if (isinf(inverse)) {
            found.zero_diagonal_row = min(found.zero_diagonal_row, row);
            /* The scaling still needs a size for the row. */
            diagonal = isnormal(others) ? others : 1;
            inverse = 1 / diagonal;
        }
        vectors[VECTOR_INVERSE * padded(n) + row] = inverse;
        found.dominance = fmax(found.dominance, (float)(others * fabs(inverse)));
        found.margin = fmax(found.margin, (float)(1 - others * fabs(inverse)));
        for (uint i = 0; i < length; i++) {
            float share = (float)fabs(values[start + i] * inverse);
            found.weakest = share > NOISE && share < found.weakest ? share : found.weakest;
        }
        if (row_starts && length && row % SKEW_STRIDE == 0) {
            uint column = columns[start + (row * 0x9e3779b9 >> 16) % length];
            found.skew += (float)fabs(skew_of(values, columns, row_starts, row, column) * inverse);
        }
        found.slack += (float)fabs(total * inverse);
        found.reach += distance / ((float)max(length, 1u) * n);
        found.least_exponent = min(found.least_exponent, ilogb(diagonal));
        found.most_exponent = max(found.most_exponent, ilogb(diagonal));
    }
    found.asymmetry[0] = asymmetry.x;
    found.asymmetry[1] = asymmetry.y;
    all[get_global_id(0)] = found;
}
