/* Dense rows on a GPU. LANES neighbouring work-items share ROWS rows, so that they read the matrix
 * in wide, adjacent pieces, and each piece of the vector once for all those rows. */

#define TEAMS (GROUP / LANES)
#define OWNERS (TEAMS * ROWS)

struct local_memory {
    union {
        sum sums[ROWS][GROUP];
        pair pairs[GROUP];
    };
};

/* The matrix is read once, so it should not push the vector out of the first-level cache. */
INLINE reals load_once(__global const reals *address)
{
#if HAS_STREAMING_LOADS
    uint4 bits;
    asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
                 : "l"(address));
    return JOIN(as_, JOIN(REAL, WIDTH))(bits);
#else
    return *address;
#endif
}

/* All of the matrix's loads come first, so that they are on their way together. */
INLINE void add_vectors(__global const real *rows[ROWS], const struct operands *operands,
                        uint first, uint count, sums wide[ROWS])
{
    reals entries[UNROLL][ROWS];
#pragma unroll
    for (uint i = 0; i < UNROLL; i++)
#pragma unroll
        for (uint r = 0; r < ROWS; r++)
            if (i < count)
                entries[i][r] = load_once((__global const reals *)rows[r] + first + i * LANES);
#pragma unroll
    for (uint i = 0; i < UNROLL; i++)
#pragma unroll
        for (uint r = 0; r < ROWS; r++)
            if (i < count)
                wide[r] +=
                    TERM(to_sums(entries[i][r]), load_inputs(operands, (size_t)first + i * LANES));
}

INLINE void add_rows(__global const real *rows[ROWS], const struct operands *operands, uint n,
                     uint lane, sum products[ROWS])
{
#if IS_ALIGNED
    uint whole = n / WIDTH;
    sums wide[ROWS] = {0};
    uint i = lane;
#pragma unroll 1
    for (; i + (UNROLL - 1) * LANES < whole; i += UNROLL * LANES)
        add_vectors(rows, operands, i, UNROLL, wide);
#pragma unroll 1
    for (; i < whole; i += LANES)
        add_vectors(rows, operands, i, 1, wide);
#pragma unroll
    for (uint r = 0; r < ROWS; r++)
        products[r] = add_lanes(wide[r]);
#else
    uint whole = 0;
#pragma unroll 8
#endif
    for (uint i = whole * WIDTH + lane; i < n; i += LANES) {
#pragma unroll
        for (uint r = 0; r < ROWS; r++)
            products[r] += TERM((sum)rows[r][i], load_input(operands, i));
    }
}

/* The first OWNERS work-items each finish one row. */
INLINE void multiply_unit(struct matrix matrix, struct operands *operands, uint unit,
                          __local struct local_memory *scratch)
{
    uint item = get_local_id(0), lane = item % LANES, n = matrix.shape.row_count;
    uint own_row = unit * OWNERS + item;
    bool owns_row = item < OWNERS && own_row < n;
    struct row loaded = {0};
    if (owns_row)
        loaded = load_row(operands, own_row);

    __global const real *rows[ROWS];
    sum products[ROWS] = {0};
#pragma unroll
    for (uint r = 0; r < ROWS; r++)
        rows[r] = matrix.values +
                  (size_t)min(unit * OWNERS + r * TEAMS + item / LANES, n - 1) * matrix.shape.pitch;
    add_rows(rows, operands, matrix.shape.column_count, lane, products);

    /* Two rounds: 8 lanes of each row add up an eighth of it, and its owner adds up those. */
    __local sum *all = scratch->sums[0];
#pragma unroll
    for (uint r = 0; r < ROWS; r++)
        scratch->sums[r][item] = products[r];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint eighth = item / 8 * LANES + item % 8;
    if (item < OWNERS * 8) {
        sum part = all[eighth];
#pragma unroll
        for (uint i = 8; i < LANES; i += 8)
            part += all[eighth + i];
        all[eighth] = part;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (owns_row) {
        sum product = 0;
#pragma unroll
        for (uint i = 0; i < 8; i++)
            product += all[item * LANES + i];
        finish_row(operands, own_row, loaded, product);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void multiply_units(struct matrix matrix, struct operands *operands, uint first, uint end,
                           __local struct local_memory *scratch)
{
    for (uint unit = first; unit < end; unit++)
        multiply_unit(matrix, operands, unit, scratch);
}
