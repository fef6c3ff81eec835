/* Parses nearly every number with one 128-bit multiplication, and leaves the rest to strtod. With
 * strtod alone, a file of numbers with 16 or 17 digits takes over twice as long to read. */
#include "formats/market/decimal.h"

#include "base/ascii.h"

#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DIGITS = 19, /* what 64 bits hold */
    MAX_POWER = 280, /* keeps every step of multiply() among the normal doubles */
    HUGE_EXPONENT = 100000000
};

#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 uint128;

/* A power of ten is `mantissa` * `scale`. The mantissa has its top bit set and is rounded down, by
 * less than 1.001. The scale is a power of two. */
static struct power_of_ten {
    uint64_t mantissa;
    double scale;
} powers_of_ten[2 * MAX_POWER + 1];

/* Steps away from 1, upwards or downwards. With 124 bits the steps' errors stay far below the 64
 * bits that are kept. */
static void fill_powers(int direction)
{
    uint128 mantissa = (uint128)1 << 123;
    double scale = 0x1p-63;
    for (int i = 0; i <= MAX_POWER; i++) {
        powers_of_ten[MAX_POWER + direction * i] =
            (struct power_of_ten){(uint64_t)(mantissa >> 60), scale};
        mantissa = direction > 0 ? mantissa * 10 : mantissa * 16 / 10;
        scale /= direction > 0 ? 1 : 16;
        while (mantissa >> 124) {
            mantissa /= 2;
            scale *= 2;
        }
    }
}

static void fill_table(void)
{
    fill_powers(1);
    fill_powers(-1);
}

void decimal_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
}

/* Computes digits * 10^power, or returns false if it cannot be sure of the rounding.
 *
 * `top` is the top 63 bits of the product. Cutting off the rest loses less than 1, and the table's
 * rounding about 0.5, so the exact product lies from `top` to `top` + 2. If both ends round to the
 * same double, so does the exact product. Scaling by powers of two changes no digit. */
static bool multiply(uint64_t digits, long power, double *value)
{
    *value = 0;
    if (digits == 0 || labs(power) > MAX_POWER)
        return digits == 0;
    const struct power_of_ten *ten = &powers_of_ten[power + MAX_POWER];
    int shift = __builtin_clzll(digits);
    int64_t top = (int64_t)((uint128)(digits << shift) * ten->mantissa >> 65);
    *value = (double)top * 4 * (double)(UINT64_C(1) << (63 - shift)) * ten->scale;
    return (double)top == (double)(top + 2);
}
#else
/* Compilers for 32-bit processors have no such integers, so strtod parses every number. */
void decimal_prepare(void)
{
}
#define multiply(digits, power, value) false
#endif

static char *add_digits(char *at, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; decimal_is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

/* Adds an exponent such as e-5 or D+03 to `*power`, and returns its end, or `at` if there is none.
 */
static char *add_exponent(char *at, long *power)
{
    if ((*at | 0x20) != 'e' && (*at | 0x20) != 'd')
        return at;
    char *end = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!decimal_is_digit(*end))
        return at;
    long exponent = 0;
    for (; decimal_is_digit(*end); end++)
        if (exponent < HUGE_EXPONENT)
            exponent = exponent * 10 + (*end - '0');
    *power += at[1] == '-' ? -exponent : exponent;
    return end;
}

static char *parse_name(char *text, double *value)
{
    static const char *const names[] = {"infinity", "inf", "nan"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strncasecmp_l(text, names[i], strlen(names[i]), ascii_locale()) == 0) {
            *value = *names[i] == 'n' ? NAN : INFINITY;
            return text + strlen(names[i]);
        }
    return NULL;
}

static char *parse_magnitude(char *text, double *value)
{
    uint64_t digits = 0;
    long power = 0;
    char *at = add_digits(text, &digits);
    long count = at - text;
    if (*at == '.') {
        char *fraction = at + 1;
        at = add_digits(fraction, &digits);
        power = fraction - at;
        count -= power;
    }
    if (count == 0)
        return parse_name(text, value);
    for (const char *first = text; count > MAX_DIGITS && (*first == '0' || *first == '.'); first++)
        count -= *first == '0';

    char *end = add_exponent(at, &power);
    if (count > MAX_DIGITS || !multiply(digits, power, value)) {
        char letter = *at; /* strtod does not know Fortran's D */
        *at = end == at ? '\0' : 'e';
        *value = strtod_l(text, NULL, ascii_locale());
        *at = letter;
    }
    return end;
}

char *decimal_parse(char *text, double *value)
{
    bool is_negative = *text == '-';
    char *end = parse_magnitude(text + (is_negative | (*text == '+')), value);
    if (end)
        *value = copysign(*value, 0.5 - is_negative); /* a branch on the sign is mispredicted */
    return end;
}
