/* y = alpha A x + beta y. Neighbouring groups take the same rows for different vectors, so that all
 * but one of them find the matrix in a cache. */

__kernel IN_GROUPS void multiply(MATRIX_PARAMETERS, __global const real *restrict x,
                                 __global real *restrict y, real alpha, real beta, uint vectors,
                                 uint step)
{
    __local struct local_memory scratch;
    uint vector = get_group_id(0) % vectors;
    uint first = get_group_id(0) / vectors * shape.units_per_group;
    struct operands operands = {x + (size_t)vector * (step > 1 ? 1 : shape.column_count),
                                y + (size_t)vector * (step > 1 ? 1 : shape.row_count), alpha, beta,
                                step};
    struct matrix matrix = MATRIX;
    if (shape.cut_count)
        matrix.parts += (size_t)vector * 2 * shape.block_count;
    multiply_units(matrix, &operands, first, min(first + shape.units_per_group, shape.units),
                   &scratch);
}
