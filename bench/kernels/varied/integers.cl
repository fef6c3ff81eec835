/* Integer built-ins at every width, and vectors. */

#define AS_CHAR(n) as_char((uchar)BITS(n))
#define AS_USHORT(n) ((ushort)BITS(n))
#define AS_INT(n) as_int(WORD(n))
#define AS_LONG(n) as_long(BITS(n))

#define SATURATING(name, type, operand)                                                            \
    MAP(name, type##4, type, operand, (add_sat(x, y), sub_sat(y, z), hadd(x, z), rhadd(x, y)))
#define BIT_COUNTS(name, type, operand)                                                            \
    MAP(name, type##4, type, operand, (clz(x), popcount(y), rotate(x, z), bitselect(x, y, z)))
#define WIDE_PRODUCTS(name, type, operand)                                                         \
    MAP(name, type##2, type, operand, (mul_hi(x, y), mad_sat(x, y, z)))

SATURATING(saturating_char, char, AS_CHAR)
SATURATING(saturating_int, int, AS_INT)
SATURATING(saturating_ulong, ulong, BITS)
BIT_COUNTS(bits_of_ushort, ushort, AS_USHORT)
BIT_COUNTS(bits_of_uint, uint, WORD)
BIT_COUNTS(bits_of_ulong, ulong, BITS)
WIDE_PRODUCTS(wide_products_int, int, AS_INT)
WIDE_PRODUCTS(wide_products_long, long, AS_LONG)
MAP(products_of_24_bits, uint2, uint, WORD,
    (mul24(x >> 16, y >> 16), mad24(x >> 20, y >> 20, z >> 8)))
MAP(signed_division, int4, int, AS_INT,
    ((x >> 1) / (y >> 20 | 1), (y >> 1) % (z >> 24 | 1), x / 7, y % 10))
MAP(long_division, ulong4, ulong, BITS, (x / (y >> 30 | 1), y % (z >> 9 | 1), x / 1000003, z % 97))
MAP(shifts, ulong4, ulong, BITS,
    (x << (y & 63), y >> (z & 63), as_ulong(as_long(z) >> (x & 63)), upsample((uint)x, (uint)y)))
MAP(integer_ranges, uint4, int, AS_INT,
    (abs(x), abs_diff(y, z), as_uint(clamp(x, -1000, 1 << 30)), as_uint(max(y, z))))

#define FLOAT4(n) vload4(ITEM + 256 * (n), in->floats)
#define FLOAT16(n) vload16((ITEM + 77 * (n)) % 256, in->floats)
#define DOUBLE2(n) vload2(ITEM + 256 * (n), in->doubles)
#define UCHAR8(n) as_uchar8(BITS(n))
#define SHORT4(n) as_short4(BITS(n))

MAP(vector_geometry, float4, float4, FLOAT4, (dot(x, y), length(y), distance(x, z), fast_length(z)))
MAP(vector_directions, float8, float4, FLOAT4, (cross(x, y), normalize(z)))
MAP(vector_swizzles, float8, float4, FLOAT4, ((x.wzyx * y.xxzz), x.even + z.odd, y.hi - z.lo))
MAP(vector_selection, float8, float4, FLOAT4, (select(x, y, isless(y, z)), x > z ? y : -y))
MAP(vector_of_sixteen, float16, float16, FLOAT16, ((x * y) + z.sfedcba9876543210))
MAP(vector_of_doubles, double4, double2, DOUBLE2, ((x * y.yx) + z, dot(x, y), length(z)))
MAP(vector_of_bytes, uchar16, uchar8, UCHAR8, (add_sat(x, y), abs_diff(y, z) ^ (x >> (uchar8)3)))
MAP(vector_votes, int4, short4, SHORT4, (any(x), all(y), any(x > z), all(y != z)))

kernel void vector_shuffle(global const inputs *in, global float4 *out)
{
    out[ITEM] = shuffle2(FLOAT4(0), FLOAT4(1), convert_uint4(as_ushort4(BITS(0))));
}

kernel void vector_of_three(global const inputs *in, global float *out)
{
    float3 x = vload3(ITEM, in->floats), y = vload3(ITEM + 300, in->floats);
    vstore3(cross(x, y) + x.zxy, ITEM, out);
}
