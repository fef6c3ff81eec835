/* Single precision: built-ins, contraction, division and the edges of the format. */

#define ORDINARY(name, result, values) MAP(name, result, float, FLOAT, values)
#define ODD(name, result, values) MAP(name, result, float, ODD_FLOAT, values)
#define POSITIVE(n) (fabs(FLOAT(n)) + 0.125f)

ORDINARY(float_sine_and_cosine, float2, (sin(x), cos(y * 1e6f)))
ORDINARY(float_tangent, float2, (tan(x), sinpi(y)))
ORDINARY(float_inverse_trigonometry, float4, (asin(x / 4), acos(y / 4), atan(z), atan2(x, y)))
ORDINARY(float_hyperbolic, float4, (sinh(x), cosh(y), tanh(z), asinh(x)))
ORDINARY(float_exponentials, float4, (exp(x), exp2(y), exp10(z), expm1(x)))
MAP(float_logarithms, float4, float, POSITIVE, (log(x), log2(y), log10(z), log1p(x)))
MAP(float_powers, float2, float, POSITIVE, (pow(x, y), pown(z, 5)))
MAP(float_roots, float4, float, POSITIVE, (sqrt(x), rsqrt(y), cbrt(z), hypot(x, y)))
MAP(float_error_and_gamma, float2, float, POSITIVE, (erf(x), tgamma(y)))
ORDINARY(float_division, float4, (x / y, 1 / z, x / 3, (x + y) / (y - z)))
ORDINARY(float_remainders, float2, (fmod(x * 100, y), remainder(y * 100, z)))
ORDINARY(float_rounding, float4, (rint(x), round(y), floor(z) + ceil(x), trunc(y)))
ORDINARY(float_common, float4,
         (mix(x, y, fabs(z) / 4), smoothstep(-1.0f, 2.0f, x), step(y, z), degrees(x)))
MAP(native_trigonometry, float4, float, FLOAT,
    (native_sin(x), native_cos(y), native_tan(z), native_exp(x)))
MAP(native_algebra, float4, float, POSITIVE,
    (native_divide(x, y), native_recip(z), native_sqrt(x), native_rsqrt(y)))
MAP(native_logarithms, float4, float, POSITIVE,
    (native_log(x), native_log2(y), native_exp2(z), native_powr(x, y)))
MAP(half_algebra, float4, float, POSITIVE,
    (half_divide(x, y), half_recip(z), half_sqrt(x), half_rsqrt(y)))
MAP(half_transcendentals, float4, float, POSITIVE,
    (half_exp(x), half_log(y), half_exp10(z), half_log2(x)))
ORDINARY(contracted_products, float4, ((x * y) + z, (x * y) - (y * z), fma(x, y, z), mad(x, y, z)))
ORDINARY(contracted_polynomial, float, ((((x * 0.3f + y) * x + z) * x - 1.7f) * x + 0.1f))
ORDINARY(reassociable_sums, float2, ((x + 1e5f) + y - 1e5f + z, (x * y) + (x * z)))
ORDINARY(double_literals, float2, (x * 0.1 + y, z / 3.3))
ODD(odd_float_arithmetic, float4, (x + y, (x * y), x - z, (x * y) + z))
ODD(odd_float_division, float4, (x / y, 1 / z, sqrt(x), rsqrt(y)))
ODD(odd_float_extremes, float4, (fmin(x, y), fmax(y, z), fdim(x, z), maxmag(x, y)))
ODD(odd_float_signs, float4, (x + 0.0f, 0.0f - y, z * 0.0f, copysign(x, y)))
ODD(odd_float_classes, int4, (isnan(x), isinf(y), isnormal(z), signbit(x)))
ODD(odd_float_comparisons, int4, (x < y, y != z, isunordered(x, z), islessgreater(x, y)))
ODD(odd_float_transcendentals, float2, (exp(x), log(y)))
ODD(odd_float_neighbours, float4, (nextafter(x, y), ldexp(z, -20), logb(x), y * 0x1p-10f))

kernel void uncontracted_products(global const inputs *in, global float *out)
{
#pragma OPENCL FP_CONTRACT OFF
    out[ITEM] = FLOAT(0) * FLOAT(1) + FLOAT(2) * FLOAT(3);
}

kernel void compensated_sum(global const inputs *in, global float2 *out)
{
    float sum = 0, lost = 0;
    for (int n = 0; n < 16; n++) {
        float term = FLOAT(n) - lost;
        float next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    out[ITEM] = (float2)(sum, lost);
}

kernel void gradual_underflow(global const inputs *in, global float *out)
{
    float x = FLOAT(0) * 0x1p-120f;
    for (uint step = 0; step < WORD(0) % 32; step++)
        x *= 0.6f;
    out[ITEM] = x;
}

kernel void float_parts(global const inputs *in, global float4 *out)
{
    int exponent;
    float whole;
    float mantissa = frexp(FLOAT(0), &exponent);
    float fraction = fract(FLOAT(1), &whole);
    out[ITEM] = (float4)(mantissa, (float)exponent, fraction, whole);
}

#ifndef SCALE
#define SCALE 1
#endif

kernel void defined_scale(global const inputs *in, global float *out)
{
#ifdef SHIFTED
    out[ITEM] = FLOAT(0) * SCALE + FLOAT(1);
#else
    out[ITEM] = FLOAT(0) * SCALE;
#endif
}
