/* The types of elements, and ranges of whole numbers within them. */
#include "algo/primitives/element.h"

#include <float.h>
#include <math.h>

struct element element_of(kiln_type type)
{
    return (struct element){type, kiln_type_size(type), bytes_of(kiln_type_name(type))};
}

struct element element_for_count(size_t most)
{
    return element_of(most < UINT32_MAX ? KILN_UINT : KILN_ULONG);
}

static kiln_type type_named(struct bytes name)
{
    static const unsigned lanes[] = {0, 2, 3, 4, 8, 16};
    for (kiln_type scalar = KILN_CHAR; scalar <= KILN_DOUBLE; scalar++)
        for (size_t i = 0; i < COUNT_OF(lanes); i++)
            if (bytes_are(name, kiln_type_name(KILN_VECTOR(scalar, lanes[i]))))
                return KILN_VECTOR(scalar, lanes[i]);
    return KILN_UNTYPED;
}

struct element element_resolve(const char *label, kiln_type type, size_t size, struct bytes name,
                               struct error *error)
{
    kiln_type named = name.size ? type_named(name) : KILN_UNTYPED;
    if (name.size && type && kiln_type_scalar(named) != kiln_type_scalar(type))
        error_set(error, CL_INVALID_VALUE, "%s holds %s, not %.*s", label, kiln_type_name(type),
                  BYTES_FORMAT(name));
    else if (kiln_type_scalar(named ? named : type) == KILN_HALF)
        error_set(error, CL_INVALID_VALUE, "%s holds half, which the primitives do not take",
                  label);
    else if (!named && !type && !size)
        error_set(error, CL_INVALID_VALUE,
                  "the type of %s is not known; give that of its numbers or vectors to "
                  "kiln_memory_adopt, or for structs, use a buffer that Kiln made",
                  label);
    if (error->code)
        return (struct element){.size = 1};
    return named || type ? element_of(named ? named : type) : (struct element){type, size, name};
}

bool element_equal(struct element a, struct element b)
{
    return a.size == b.size && bytes_equal(a.name, b.name);
}

bool element_is_number(struct element element)
{
    return kiln_type_lanes(element.type) == 1;
}

bool element_is_integer(struct element element)
{
    return element_is_number(element) && !element_has_fraction(element);
}

bool element_is_signed(struct element element)
{
    kiln_type type = element.type;
    return type == KILN_CHAR || type == KILN_SHORT || type == KILN_INT || type == KILN_LONG;
}

bool element_has_fraction(struct element element)
{
    kiln_type scalar = kiln_type_scalar(element.type);
    return scalar == KILN_FLOAT || scalar == KILN_DOUBLE;
}

uint64_t element_greatest(struct element element)
{
    struct element lane = element_of(kiln_type_scalar(element.type));
    return UINT64_MAX >> (64 - 8 * lane.size + element_is_signed(lane));
}

/* A whole number from -2^63 to 2^64, modulo 2^64. */
static uint64_t wrap(double number)
{
    return number < 0 ? (uint64_t)(int64_t)number : number < 0x1p64 ? (uint64_t)number : 0;
}

static cl_int check_order(double low, double high, struct error *error)
{
    if (!(low < high))
        error_set(error, CL_INVALID_VALUE, "low is %.17g, but must be below high, which is %.17g",
                  low, high);
    return error->code;
}

struct whole_range element_read_range(struct element element, double low, double high,
                                      bool must_fit, struct error *error)
{
    struct element bound = must_fit || element.size == 8 ? element : element_of(KILN_LONG);
    double end = ldexp(1, 8 * (int)bound.size - element_is_signed(bound));
    if (low != floor(low) || high != floor(high))
        error_set(error, CL_INVALID_VALUE, "low and high must be whole numbers for %.*s",
                  BYTES_FORMAT(element.name));
    else if (low < (element_is_signed(bound) ? -end : 0) || high > end)
        error_set(error, CL_INVALID_VALUE, "the range from %.17g to %.17g does not fit %.*s", low,
                  high, BYTES_FORMAT(bound.name));
    if (check_order(low, high, error))
        return (struct whole_range){0};
    return (struct whole_range){wrap(low), wrap(high) - wrap(low) - 1};
}

cl_int element_round_range(struct element element, double *low, double *high, struct error *error)
{
    double greatest = element.type == KILN_FLOAT ? FLT_MAX : DBL_MAX;
    if (!(fabs(*low) <= greatest && fabs(*high) <= greatest))
        return error_set(error, CL_INVALID_VALUE, "the range from %g to %g does not fit %.*s", *low,
                         *high, BYTES_FORMAT(element.name));
    if (element.type == KILN_FLOAT) {
        *low = (float)*low;
        *high = (float)*high;
    }
    if (*high - *low > greatest)
        return error_set(error, CL_INVALID_VALUE,
                         "the range from %g to %g is wider than the greatest %.*s", *low, *high,
                         BYTES_FORMAT(element.name));
    return check_order(*low, *high, error);
}
