/* Double precision, and conversions between all the types. */

#define ORDINARY(name, result, values) MAP(name, result, double, DOUBLE, values)
#define ODD(name, result, values) MAP(name, result, double, ODD_DOUBLE, values)
#define POSITIVE(n) (fabs(DOUBLE(n)) + 1)
#define SIGNED(n) as_long(BITS(n))

ORDINARY(double_sine, double, (sin(x * 100000)))
ORDINARY(double_arctangent, double, (atan2(x, y)))
ORDINARY(double_exponentials, double2, (exp(x), tanh(y)))
MAP(double_logarithm, double, double, POSITIVE, (log(x)))
MAP(double_power, double, double, POSITIVE, (pow(x, y)))
MAP(double_roots, double4, double, POSITIVE, (sqrt(x), rsqrt(y), cbrt(z), hypot(x, y)))
ORDINARY(double_division, double2, (x / y, 1 / z))
ORDINARY(double_rounding, double4, (rint(x), round(y), floor(z), trunc(x)))
ORDINARY(double_contraction, double4,
         ((x * y) + z, (x * y) - (y * z), fma(x, y, z), (x * x + y) * x + z))
ODD(odd_double_arithmetic, double4, (x + y, (x * y), x - z, (x * y) + z))
ODD(odd_double_division, double2, (x / y, sqrt(z)))
ODD(odd_double_extremes, double4, (fmin(x, y), fmax(y, z), copysign(x, z), x + 0))
ODD(odd_double_classes, int4, (isnan(x), isinf(y), isnormal(z), x <= y))

/* One conversion in each of the four rounding modes. */
#define ROUNDED(name, result, conversion, type, operand)                                           \
    MAP(name, result, type, operand,                                                               \
        (conversion##_rte(x), conversion##_rtz(x), conversion##_rtp(x), conversion##_rtn(x)))

ROUNDED(float_to_int, int4, convert_int_sat, float, ODD_FLOAT)
ROUNDED(float_to_uchar, uchar4, convert_uchar_sat, float, ODD_FLOAT)
ROUNDED(double_to_long, long4, convert_long_sat, double, ODD_DOUBLE)
ROUNDED(double_to_float, float4, convert_float, double, DOUBLE)
ROUNDED(uint_to_float, float4, convert_float, uint, WORD)
ROUNDED(long_to_double, double4, convert_double, long, SIGNED)
MAP(odd_float_to_double, double2, float, ODD_FLOAT, ((double)x, ((double)y * z)))
MAP(narrowing_integers, int4, long, SIGNED,
    (convert_char_sat(x >> 55), convert_ushort_sat(y >> 46), convert_int_sat(z >> 31), (uchar)x))

kernel void load_halves(global const inputs *in, global float4 *out)
{
    out[ITEM] = vload_half4(ITEM, (global const half *)in->bits);
}

kernel void store_halves(global const inputs *in, global half *out)
{
    vstore_half_rte(ODD_FLOAT(0), 4 * ITEM, out);
    vstore_half_rtz(FLOAT(0), 4 * ITEM + 1, out);
    vstore_half_rtp(FLOAT(1), 4 * ITEM + 2, out);
    vstore_half_rtn(FLOAT(2), 4 * ITEM + 3, out);
}
