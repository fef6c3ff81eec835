/* Parses, converts and prints numbers of OpenCL's scalar types. */
#include "cli/number.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");

static const struct scalar {
    const char *prefix;
    enum npy_type npy_type;
    /* For real types: so many decimal digits survive in any normal number, and so many tell all
     * numbers apart. */
    int safe_digits, full_digits;
    int mantissa_bits;
    long double lowest, highest, least_normal;
} scalars[] = {
    [KILN_CHAR] = {"i8", NPY_INT8, .lowest = INT8_MIN, .highest = INT8_MAX},
    [KILN_UCHAR] = {"u8", NPY_UINT8, .highest = UINT8_MAX},
    [KILN_SHORT] = {"i16", NPY_INT16, .lowest = INT16_MIN, .highest = INT16_MAX},
    [KILN_USHORT] = {"u16", NPY_UINT16, .highest = UINT16_MAX},
    [KILN_INT] = {"i32", NPY_INT32, .lowest = INT32_MIN, .highest = INT32_MAX},
    [KILN_UINT] = {"u32", NPY_UINT32, .highest = UINT32_MAX},
    [KILN_LONG] = {"i64", NPY_INT64, .lowest = INT64_MIN, .highest = INT64_MAX},
    [KILN_ULONG] = {"u64", NPY_UINT64, .highest = UINT64_MAX},
    [KILN_HALF] = {"f16", NPY_FLOAT16, 3, 5, 11, -65504, 65504, 0x1p-14},
    [KILN_FLOAT] = {"f32", NPY_FLOAT32, 6, 9, 24, -FLT_MAX, FLT_MAX, FLT_MIN},
    [KILN_DOUBLE] = {"f64", NPY_FLOAT64, 15, 17, 53, -DBL_MAX, DBL_MAX, DBL_MIN},
};

static const char out_of_range[] = "is out of range";

kiln_type number_type_of_prefix(const char *prefix, size_t length)
{
    for (kiln_type type = KILN_CHAR; type <= KILN_DOUBLE; type++)
        if (strlen(scalars[type].prefix) == length && !memcmp(prefix, scalars[type].prefix, length))
            return type;
    return KILN_UNTYPED;
}

const char *number_prefix(kiln_type type)
{
    return scalars[type].prefix;
}

kiln_type number_type_of_npy(enum npy_type npy_type)
{
    for (kiln_type type = KILN_CHAR; type <= KILN_DOUBLE; type++)
        if (scalars[type].npy_type == npy_type)
            return type;
    return KILN_UCHAR;
}

enum npy_type number_npy_type(kiln_type type)
{
    return scalars[type].npy_type;
}

bool number_is_real(kiln_type type)
{
    return scalars[type].mantissa_bits > 0;
}

long double number_load(kiln_type type, const void *element)
{
    switch (type) {
    case KILN_CHAR:
        return *(const int8_t *)element;
    case KILN_UCHAR:
        return *(const uint8_t *)element;
    case KILN_SHORT:
        return *(const int16_t *)element;
    case KILN_USHORT:
        return *(const uint16_t *)element;
    case KILN_INT:
        return *(const int32_t *)element;
    case KILN_UINT:
        return *(const uint32_t *)element;
    case KILN_LONG:
        return *(const int64_t *)element;
    case KILN_ULONG:
        return *(const uint64_t *)element;
    case KILN_HALF:
        return kiln_half_to_float(*(const cl_half *)element);
    case KILN_FLOAT:
        return *(const float *)element;
    default:
        return *(const double *)element;
    }
}

/* Rounding to the nearest float first could make a tie that was none. Taking the odd one of the
 * two neighbours cannot. */
static cl_half round_to_half(long double number)
{
    float near = (float)number;
    uint32_t bits;
    memcpy(&bits, &near, sizeof bits);
    if (isfinite(near) && near != number && bits % 2 == 0)
        near = nextafterf(near, number > near ? INFINITY : -INFINITY);
    return kiln_half_from_float(near);
}

static const char *store_real(kiln_type type, long double number, void *element)
{
    if (type == KILN_HALF)
        *(cl_half *)element = round_to_half(number);
    else if (type == KILN_FLOAT)
        *(float *)element = (float)number;
    else
        *(double *)element = (double)number;
    return isfinite(number) && !isfinite(number_load(type, element)) ? out_of_range : NULL;
}

const char *number_store(kiln_type type, long double number, void *element)
{
    if (number_is_real(type))
        return store_real(type, number, element);
    if (number != truncl(number))
        return "is not a whole number";
    if (number < scalars[type].lowest || number > scalars[type].highest)
        return out_of_range;

    uint64_t bits = number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number;
    size_t size = kiln_type_size(type);
    if (size == 1)
        *(uint8_t *)element = (uint8_t)bits;
    else if (size == 2)
        *(uint16_t *)element = (uint16_t)bits;
    else if (size == 4)
        *(uint32_t *)element = (uint32_t)bits;
    else
        *(uint64_t *)element = bits;
    return NULL;
}

const char *number_parse(kiln_type type, const char *text, void *element)
{
    /* Each real type has its own function, so that the text is rounded once. */
    char *end;
    errno = 0;
    long double number = type == KILN_FLOAT    ? strtof(text, &end)
                         : type == KILN_DOUBLE ? strtod(text, &end)
                                               : strtold(text, &end);
    bool beyond_range = errno == ERANGE;
    if (end == text)
        return "is not a number";
    if (number_is_real(type) && (*end == 'f' || *end == 'F'))
        end++; /* as in C source */
    while (isspace((unsigned char)*end))
        end++;
    if (*end)
        return "is not a number";
    if (beyond_range && isinf(number))
        return out_of_range;

    const char *problem = number_store(type, number, element);
    if (!problem && (beyond_range || number != 0) && number_load(type, element) == 0)
        return "is too close to zero";
    return problem;
}

static bool reads_back(kiln_type type, const char *text, const void *element)
{
    union {
        cl_half as_half;
        float as_float;
        double as_double;
    } back;
    return !number_parse(type, text, &back) && memcmp(&back, element, kiln_type_size(type)) == 0;
}

static struct number_text format_shortest(kiln_type type, const void *element, long double number)
{
    const struct scalar *scalar = &scalars[type];
    /* Below a power of two the numbers lie twice as close, so the nearest decimal may miss it
     * where the next one up does not. That one is found from a little higher. */
    int exponent;
    bool is_power_of_two = fabsl(frexpl(number, &exponent)) == 0.5L;
    long double raised = number + ldexpl(number, -scalar->mantissa_bits - 2);

    /* %g drops trailing zeros, so that it finds all shorter forms at the safe digits. */
    struct number_text result;
    int digits = fabsl(number) < scalar->least_normal ? 1 : scalar->safe_digits;
    for (;; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, (double)number);
        if (digits == scalar->full_digits || reads_back(type, result.text, element))
            return result;
        if (!is_power_of_two)
            continue;
        snprintf(result.text, sizeof result.text, "%.*Lg", digits, raised);
        if (reads_back(type, result.text, element))
            return result;
    }
}

struct number_text number_format(kiln_type type, const void *element)
{
    long double number = number_load(type, element);
    if (isnan(number))
        return (struct number_text){"nan"};
    /* 1000000 reads better than 1e+06, as long as all its digits mean something. */
    long double plain_limit = type == KILN_DOUBLE ? 1e16L : 1e9L;
    if (number_is_real(type) && (number != truncl(number) || fabsl(number) >= plain_limit))
        return format_shortest(type, element, number);
    struct number_text result;
    snprintf(result.text, sizeof result.text, "%.0Lf", number);
    return result;
}

struct number_text number_describe_type(kiln_type type)
{
    struct number_text result;
    int digits = number_is_real(type) ? 5 : 20;
    snprintf(result.text, sizeof result.text, "%s (%.*Lg to %.*Lg)", kiln_type_name(type), digits,
             scalars[type].lowest, digits, scalars[type].highest);
    return result;
}

size_t number_parse_counts(const char *text, char separator, size_t *counts, size_t limit)
{
    for (size_t found = 0; found < limit && isdigit((unsigned char)*text);) {
        char *end;
        errno = 0;
        counts[found++] = strtoul(text, &end, 10);
        if (errno || (*end && *end != separator))
            return 0;
        if (!*end)
            return found;
        text = end + 1;
    }
    return 0;
}
