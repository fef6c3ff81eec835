/* Gives the elements of any type as doubles. */
#include "formats/npy.h"

#include <math.h>
#include <stdint.h>

/* A sign, 5 bits of exponent and 10 of fraction. */
static double widen_half(uint16_t bits)
{
    int exponent = bits >> 10 & 0x1f, fraction = bits & 0x3ff;
    double magnitude = exponent ? ldexp(0x400 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 0x1f)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

double npy_element(const struct npy_array *array, size_t index)
{
    const void *data = array->data;
    switch (array->type) {
    case NPY_INT8:
        return ((const int8_t *)data)[index];
    case NPY_BOOL:
    case NPY_UINT8:
        return ((const uint8_t *)data)[index];
    case NPY_INT16:
        return ((const int16_t *)data)[index];
    case NPY_UINT16:
        return ((const uint16_t *)data)[index];
    case NPY_INT32:
        return ((const int32_t *)data)[index];
    case NPY_UINT32:
        return ((const uint32_t *)data)[index];
    case NPY_INT64:
        return (double)((const int64_t *)data)[index];
    case NPY_UINT64:
        return (double)((const uint64_t *)data)[index];
    case NPY_FLOAT16:
        return widen_half(((const uint16_t *)data)[index]);
    case NPY_FLOAT32:
        return ((const float *)data)[index];
    default:
        return ((const double *)data)[index];
    }
}
