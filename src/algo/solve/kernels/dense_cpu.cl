/* Dense rows on a CPU: ROWS at once, with explicit vectors, so that each piece of the vector is
 * loaded once for them all and their sums do not wait for each other. */

#define MATRIX_PARAMETERS(QUALIFIER) __global const real *QUALIFIER values
#define MATRIX_ARGUMENTS values
#define OWNERS 1

struct local_memory {
    pair pairs[1];
};

INLINE pair multiply_unit(MATRIX_PARAMETERS(const), struct operands operands, uint4 shape,
                          uint unit, pair total, __local struct local_memory *scratch)
{
    uint n = SHAPE_N(shape), whole = n / WIDTH;
    __global const real *rows[ROWS];
    sums wide[ROWS];
#pragma unroll
    for (uint r = 0; r < ROWS; r++) {
        rows[r] = values + (size_t)min(unit * ROWS + r, n - 1) * SHAPE_PITCH(shape);
        wide[r] = 0;
    }
    for (size_t i = 0; i < whole; i++) {
        sums x = to_sums(load_reals(i, operands.in));
#pragma unroll
        for (uint r = 0; r < ROWS; r++)
            wide[r] += TERM(to_sums(load_reals(i, rows[r])), x);
    }
    sum products[ROWS];
#pragma unroll
    for (uint r = 0; r < ROWS; r++)
        products[r] = add_lanes(wide[r]);
    for (uint r = 0, row = unit * ROWS; r < ROWS && row < n; r++, row++) {
        for (uint i = whole * WIDTH; i < n; i++)
            products[r] += TERM((sum)rows[r][i], operands.in[i]);
        total = finish_row(operands, row, load_row(operands, row), products[r], total);
    }
    return total;
}
