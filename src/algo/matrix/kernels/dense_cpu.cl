/* Dense rows on a CPU: ROWS at once, with explicit vectors, so that each piece of the vector is
 * loaded once for them all and their sums do not wait for each other. */

#define OWNERS 1

struct local_memory {
    pair pairs[1];
};

INLINE void multiply_unit(struct matrix matrix, struct operands *operands, uint unit)
{
    uint n = matrix.shape.column_count, whole = n / WIDTH, row_count = matrix.shape.row_count;
    __global const real *rows[ROWS];
    sums wide[ROWS];
#pragma unroll
    for (uint r = 0; r < ROWS; r++) {
        rows[r] = matrix.values + (size_t)min(unit * ROWS + r, row_count - 1) * matrix.shape.pitch;
        wide[r] = 0;
    }
    for (size_t i = 0; i < whole; i++) {
        sums x = load_inputs(operands, i);
#pragma unroll
        for (uint r = 0; r < ROWS; r++)
            wide[r] += TERM(to_sums(load_reals(i, rows[r])), x);
    }
    sum products[ROWS];
#pragma unroll
    for (uint r = 0; r < ROWS; r++)
        products[r] = add_lanes(wide[r]);
    for (uint r = 0, row = unit * ROWS; r < ROWS && row < row_count; r++, row++) {
        for (uint i = whole * WIDTH; i < n; i++)
            products[r] += TERM((sum)rows[r][i], load_input(operands, i));
        finish_row(operands, row, load_row(operands, row), products[r]);
    }
}

INLINE void multiply_units(struct matrix matrix, struct operands *operands, uint first, uint end,
                           __local struct local_memory *scratch)
{
    for (uint unit = first; unit < end; unit++)
        multiply_unit(matrix, operands, unit);
}
