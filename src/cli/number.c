/* Parses, converts and prints numbers of OpenCL's scalar types. */
#include "cli/number.h"

#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct scalar {
    const char *prefix;
    enum npy_type npy_type;
    int64_t lowest; /* of an integer type */
    uint64_t highest;
    /* For real types: `safe_digits` decimal digits survive in any normal number, and `full_digits`
     * tell all numbers apart. */
    int safe_digits, full_digits;
    double largest, least_normal;
} scalars[] = {
    [KILN_CHAR] = {"i8", NPY_INT8, .lowest = INT8_MIN, .highest = INT8_MAX},
    [KILN_UCHAR] = {"u8", NPY_UINT8, .highest = UINT8_MAX},
    [KILN_SHORT] = {"i16", NPY_INT16, .lowest = INT16_MIN, .highest = INT16_MAX},
    [KILN_USHORT] = {"u16", NPY_UINT16, .highest = UINT16_MAX},
    [KILN_INT] = {"i32", NPY_INT32, .lowest = INT32_MIN, .highest = INT32_MAX},
    [KILN_UINT] = {"u32", NPY_UINT32, .highest = UINT32_MAX},
    [KILN_LONG] = {"i64", NPY_INT64, .lowest = INT64_MIN, .highest = INT64_MAX},
    [KILN_ULONG] = {"u64", NPY_UINT64, .highest = UINT64_MAX},
    [KILN_HALF] = {"f16", NPY_FLOAT16, 0, 0, 3, 5, 65504, 0x1p-14},
    [KILN_FLOAT] = {"f32", NPY_FLOAT32, 0, 0, 6, 9, FLT_MAX, FLT_MIN},
    [KILN_DOUBLE] = {"f64", NPY_FLOAT64, 0, 0, 15, 17, DBL_MAX, DBL_MIN},
};

/* Any value of any type. A double would round a 64-bit integer, so those keep their digits too. */
struct exact_number {
    double nearest;
    bool is_whole;      /* and below 2^64 in magnitude */
    uint64_t magnitude; /* if it is whole */
};

static const char not_whole[] = "is not a whole number";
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
    return scalars[type].full_digits > 0;
}

double number_load(kiln_type type, const void *element)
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
        return (double)*(const int64_t *)element;
    case KILN_ULONG:
        return (double)*(const uint64_t *)element;
    case KILN_HALF:
        return kiln_half_to_float(*(const cl_half *)element);
    case KILN_FLOAT:
        return *(const float *)element;
    default:
        return *(const double *)element;
    }
}

static struct exact_number exact_of_double(double value)
{
    bool is_whole = value == trunc(value) && fabs(value) < 0x1p64;
    return (struct exact_number){value, is_whole, is_whole ? (uint64_t)fabs(value) : 0};
}

static struct exact_number load_exact(kiln_type type, const void *element)
{
    double nearest = number_load(type, element);
    if (type != KILN_LONG && type != KILN_ULONG)
        return exact_of_double(nearest);
    uint64_t bits = *(const uint64_t *)element;
    return (struct exact_number){nearest, true, nearest < 0 ? -bits : bits};
}

/* Rounding to the nearest float first could land exactly between two halves, and the second
 * rounding might then go the wrong way. Rounding to the odd one of the two floats never does. */
static cl_half round_to_half(double number)
{
    float near = (float)number;
    uint32_t bits;
    memcpy(&bits, &near, sizeof bits);
    if (isfinite(near) && near != number && bits % 2 == 0)
        near = nextafterf(near, number > near ? INFINITY : -INFINITY);
    return kiln_half_from_float(near);
}

static const char *store_real(kiln_type type, struct exact_number number, void *element)
{
    if (type == KILN_HALF)
        *(cl_half *)element = round_to_half(number.nearest);
    else if (type == KILN_DOUBLE)
        *(double *)element = number.nearest;
    else if (number.is_whole) /* from the integer, so that it is rounded once */
        *(float *)element = copysignf((float)number.magnitude, (float)number.nearest);
    else
        *(float *)element = (float)number.nearest;
    return isfinite(number.nearest) && !isfinite(number_load(type, element)) ? out_of_range : NULL;
}

static const char *store(kiln_type type, struct exact_number number, void *element)
{
    if (number_is_real(type))
        return store_real(type, number, element);
    if (!number.is_whole)
        return fabs(number.nearest) >= 0x1p64 ? out_of_range : not_whole;
    bool is_negative = number.nearest < 0;
    if (number.magnitude > (is_negative ? -(uint64_t)scalars[type].lowest : scalars[type].highest))
        return out_of_range;

    uint64_t bits = is_negative ? -number.magnitude : number.magnitude;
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

const char *number_convert(kiln_type from, const void *source, kiln_type to, void *element)
{
    return store(to, load_exact(from, source), element);
}

/* Reads the digits that strtod rounded to `nearest`, in forms such as 1.5e18 too. The integer is
 * the shortest run of leading digits, padded with zeros, that is of the same order as `nearest`. */
static struct exact_number parse_integer(const char *text, double nearest)
{
    bool is_hexadecimal = strpbrk(text, "xX");
    if (!isfinite(nearest) || (is_hexadecimal && strpbrk(text, ".pP")))
        return exact_of_double(nearest);
    text += strcspn(text, ".0123456789");
    if (is_hexadecimal) {
        errno = 0;
        uint64_t magnitude = strtoull(text, NULL, 16);
        return (struct exact_number){nearest, !errno, magnitude};
    }
    uint64_t sum = 0;
    while ((double)sum * 2 < fabs(nearest)) {
        text += *text == '.';
        unsigned digit = isdigit((unsigned char)*text) ? (unsigned)(*text++ - '0') : 0;
        if (sum > (UINT64_MAX - digit) / 10)
            return (struct exact_number){.nearest = nearest};
        sum = sum * 10 + digit;
    }
    bool has_fraction = isdigit((unsigned char)text[strspn(text, "0.")]);
    return (struct exact_number){nearest, !has_fraction && (double)sum == fabs(nearest), sum};
}

const char *number_parse(kiln_type type, const char *text, void *element)
{
    /* A float has its own function, so that the text is rounded once. */
    char *end;
    errno = 0;
    double number = type == KILN_FLOAT ? strtof(text, &end) : strtod(text, &end);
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

    const char *problem =
        store(type, number_is_real(type) ? exact_of_double(number) : parse_integer(text, number),
              element);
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

static struct number_text format_rounded(double number, int digits, int direction)
{
    struct number_text result;
    fesetround(direction);
    snprintf(result.text, sizeof result.text, "%.*g", digits, number);
    fesetround(FE_TONEAREST);
    return result;
}

static struct number_text format_shortest(kiln_type type, const void *element, double number)
{
    const struct scalar *scalar = &scalars[type];
    /* Below a power of two the numbers lie twice as close, so the nearest decimal may not read back
     * where the next one away from zero does. */
    bool is_power_of_two = fabs(frexp(number, &(int){0})) == 0.5;

    /* %g drops trailing zeros, so that it finds all shorter forms at the safe digits. */
    for (int digits = fabs(number) < scalar->least_normal ? 1 : scalar->safe_digits;; digits++) {
        struct number_text result = format_rounded(number, digits, FE_TONEAREST);
        if (digits == scalar->full_digits || reads_back(type, result.text, element))
            return result;
        if (!is_power_of_two)
            continue;
        result = format_rounded(number, digits, number < 0 ? FE_DOWNWARD : FE_UPWARD);
        if (reads_back(type, result.text, element))
            return result;
    }
}

struct number_text number_format(kiln_type type, const void *element)
{
    struct exact_number number = load_exact(type, element);
    if (isnan(number.nearest))
        return (struct number_text){"nan"};
    /* 1000000 reads better than 1e+06, as long as all its digits mean something. */
    double plain_limit = type == KILN_DOUBLE ? 1e16 : 1e9;
    if (number_is_real(type) && (!number.is_whole || fabs(number.nearest) >= plain_limit))
        return format_shortest(type, element, number.nearest);
    struct number_text result;
    snprintf(result.text, sizeof result.text, "%s%" PRIu64, signbit(number.nearest) ? "-" : "",
             number.magnitude);
    return result;
}

struct number_text number_describe_type(kiln_type type)
{
    const struct scalar *scalar = &scalars[type];
    struct number_text result;
    if (number_is_real(type))
        snprintf(result.text, sizeof result.text, "%s (%.5g to %.5g)", kiln_type_name(type),
                 -scalar->largest, scalar->largest);
    else
        snprintf(result.text, sizeof result.text, "%s (%" PRId64 " to %" PRIu64 ")",
                 kiln_type_name(type), scalar->lowest, scalar->highest);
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
