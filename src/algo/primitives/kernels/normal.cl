/* Normal numbers by the Box-Muller transform.
 *
 * OpenCL lets log, sqrt, sin and even division differ from one device to the next. The functions
 * here only add and multiply, which every device rounds alike. */

typedef kiln_out_type kiln_real;

#if SIZE == 4
typedef uint kiln_real_bits;
#define REAL(number) number##f
#define AS_REAL as_float
#define AS_BITS as_uint
#define FRACTION_BITS 23
#define INVERSE_ROOT_GUESS 0x5f375a86U
#define NEWTON_STEPS 3
#define LOG_TERMS 5
#define CIRCLE_TERMS 10
#else
typedef ulong kiln_real_bits;
#define REAL(number) number
#define AS_REAL as_double
#define AS_BITS as_ulong
#define FRACTION_BITS 52
#define INVERSE_ROOT_GUESS 0x5fe6eb50c7b537a9UL
#define NEWTON_STEPS 4
#define LOG_TERMS 11
#define CIRCLE_TERMS 18
#endif

/* The compiler works these out, and so rounds them correctly. */
#define OVER(number) (REAL(1.0) / (number))
#define OVER_FOUR(first) OVER(first), OVER(first + 1), OVER(first + 2), OVER(first + 3)
__constant kiln_real kiln_inverses[] = {
    0, OVER_FOUR(1), OVER_FOUR(5), OVER_FOUR(9), OVER_FOUR(13), OVER_FOUR(17), OVER(21)};

/* With x = m 2^e and m near 1, this is e log 2 + 2 atanh((m - 1) / (m + 1)). */
INLINE kiln_real kiln_log(kiln_real x)
{
    const kiln_real_bits lowest = AS_BITS(REAL(0.70710678)), one = AS_BITS(REAL(1.0));
    kiln_real_bits exponent = (AS_BITS(x) - lowest + one) >> FRACTION_BITS;
    kiln_real m = AS_REAL(AS_BITS(x) + one - (exponent << FRACTION_BITS));
    kiln_real inverse = REAL(0.985) - REAL(0.239) * (m + 1);
    UNROLL
    for (int step = 0; step < NEWTON_STEPS; step++)
        inverse += inverse * (1 - (m + 1) * inverse);
    kiln_real z = (m - 1) * inverse, series = 0;
    UNROLL
    for (int term = LOG_TERMS - 1; term >= 0; term--)
        series = series * (z * z) + kiln_inverses[2 * term + 1];
    return (kiln_real)((int)exponent - (int)(one >> FRACTION_BITS)) * REAL(0.6931471805599453) +
           2 * z * series;
}

INLINE kiln_real kiln_sqrt(kiln_real x)
{
    kiln_real inverse = AS_REAL(INVERSE_ROOT_GUESS - (AS_BITS(x) >> 1));
    UNROLL
    for (int step = 0; step < NEWTON_STEPS; step++)
        inverse *= REAL(1.5) - REAL(0.5) * (x * inverse) * inverse;
    return x * inverse;
}

/* The first word gives the radius. The top two bits of the second give the quarter of the circle,
 * and the rest an angle within it, from -pi/4 to pi/4. */
INLINE void kiln_normal_pair(kiln_real_bits first, kiln_real_bits second, kiln_real *pair)
{
    const kiln_real unit = SIZE == 4 ? REAL(0x1p-32) : REAL(0x1p-64);
    kiln_real radius = kiln_sqrt(-2 * kiln_log(((kiln_real)first + 1) * unit));
    kiln_real angle = ((kiln_real)(second << 2) * unit - REAL(0.5)) * REAL(1.5707963267948966);
    kiln_real sine = 1, cosine = 1;
    UNROLL
    for (int term = CIRCLE_TERMS; term > 0; term -= 2) {
        kiln_real step = angle * angle * kiln_inverses[term];
        sine = 1 - sine * step * kiln_inverses[term + 1];
        cosine = 1 - cosine * step * kiln_inverses[term - 1];
    }
    sine *= angle;
    uint quarter = second >> (8 * SIZE - 2);
    radius = quarter & 2 ? -radius : radius;
    pair[0] = radius * (quarter & 1 ? -sine : cosine);
    pair[1] = radius * (quarter & 1 ? cosine : sine);
}
