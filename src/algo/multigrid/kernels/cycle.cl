/* One product of a cycle. cycle_rows.cl explains the parameters. */

__kernel IN_GROUPS void multiply(MATRIX_PARAMETERS, __global const real *in,
                                 __global const real *own, __global const real *y,
                                 __global const real *inverse, __global real *out, real own_factor,
                                 real y_factor, real product_factor, uint is_residual)
{
    __local struct local_memory scratch;
    uint first = get_group_id(0) * shape.units_per_group;
    struct operands operands = {
        in, own, y, inverse, out, own_factor, y_factor, product_factor, is_residual};
    multiply_units(MATRIX, &operands, first, min(first + shape.units_per_group, shape.units),
                   &scratch);
}
