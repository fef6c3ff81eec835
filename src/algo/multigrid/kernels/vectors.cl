/* The ways into and out of the cycle's type, REAL, from that of the matrix, OUTER. Whatever goes in
 * is multiplied by a power of two, so that it fits. */

#define I get_global_id(0)

__kernel void narrow(uint count, __global const OUTER *from, OUTER factor, __global REAL *to)
{
    if (I < count)
        to[I] = (REAL)(from[I] * factor);
}

/* The shift that gives the largest element of the cycle's input this exponent. */
static int shift_for(OUTER largest, int exponent)
{
    const int most = sizeof(OUTER) == 4 ? 126 : 1022;
    return largest > 0 && isfinite(largest) ? clamp(exponent - ilogb(largest), -most, most) : 0;
}

/* Replaces the largest element by the factor for the way in, and two for the way out. */
__kernel void choose_factors(__global OUTER *factors, int exponent, int matrix_shift)
{
    int shift = shift_for(factors[0], exponent), back = matrix_shift - shift;
    factors[0] = ldexp((OUTER)1, shift);
    factors[1] = ldexp((OUTER)1, back / 2);
    factors[2] = ldexp((OUTER)1, back - back / 2);
}

__kernel void enter(uint count, __global const OUTER *from, ulong first,
                    __global const OUTER *factors, __global const REAL *inverse, __global REAL *to)
{
    if (I < count)
        to[I] = (REAL)(from[first + I] * factors[0]) * inverse[I];
}

__kernel void leave(uint count, __global const REAL *from, __global const OUTER *factors,
                    __global OUTER *to, ulong first)
{
    if (I < count)
        to[first + I] = from[I] * factors[1] * factors[2];
}
