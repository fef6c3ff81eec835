/* The element types and shapes of .npy arrays. */
#include "formats/npy/type.h"

#include <stdint.h>
#include <stdio.h>

static const struct {
    const char *name;
    char kind;
    size_t size;
} types[NPY_TYPE_COUNT] = {
    [NPY_BOOL] = {"bool", 'b', 1},       [NPY_INT8] = {"int8", 'i', 1},
    [NPY_UINT8] = {"uint8", 'u', 1},     [NPY_INT16] = {"int16", 'i', 2},
    [NPY_UINT16] = {"uint16", 'u', 2},   [NPY_INT32] = {"int32", 'i', 4},
    [NPY_UINT32] = {"uint32", 'u', 4},   [NPY_INT64] = {"int64", 'i', 8},
    [NPY_UINT64] = {"uint64", 'u', 8},   [NPY_FLOAT16] = {"float16", 'f', 2},
    [NPY_FLOAT32] = {"float32", 'f', 4}, [NPY_FLOAT64] = {"float64", 'f', 8},
};

size_t npy_type_size(enum npy_type type)
{
    return types[type].size;
}

const char *npy_type_name(enum npy_type type)
{
    return types[type].name;
}

char npy_type_kind(enum npy_type type)
{
    return types[type].kind;
}

bool npy_shape_fits(const struct npy_shape *shape, size_t element_size)
{
    /* A length of zero does not excuse the others, so that no partial product overflows. */
    size_t most_elements = PTRDIFF_MAX / element_size;
    for (size_t axis = 0; axis < shape->rank; axis++)
        if (shape->lengths[axis])
            most_elements /= shape->lengths[axis];
    return most_elements > 0;
}

size_t npy_shape_count(const struct npy_shape *shape)
{
    size_t count = 1;
    for (size_t axis = 0; axis < shape->rank; axis++)
        count *= shape->lengths[axis];
    return count;
}

struct npy_shape_text npy_shape_describe(const struct npy_shape *shape)
{
    struct npy_shape_text result = {"("};
    size_t used = 1;
    for (size_t axis = 0; axis < shape->rank; axis++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%zu",
                                 axis ? ", " : "", shape->lengths[axis]);
    snprintf(result.text + used, sizeof result.text - used, "%s)", shape->rank == 1 ? "," : "");
    return result;
}
