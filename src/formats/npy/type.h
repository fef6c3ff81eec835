/* The element types and shapes of NumPy arrays. */
#ifndef FORMATS_NPY_TYPE_H
#define FORMATS_NPY_TYPE_H

#include <stdbool.h>
#include <stddef.h>

#define NPY_MAGIC "\x93NUMPY"

/* The limits, beside that an array must fit in PTRDIFF_MAX bytes. */
enum {
    NPY_MAX_RANK = 64, /* NumPy's own */
    NPY_MAX_HEADER_SIZE = 1 << 20
};

enum npy_type {
    NPY_BOOL, /* one byte, 0 or 1 */
    NPY_INT8,
    NPY_UINT8,
    NPY_INT16,
    NPY_UINT16,
    NPY_INT32,
    NPY_UINT32,
    NPY_INT64,
    NPY_UINT64,
    NPY_FLOAT16,
    NPY_FLOAT32,
    NPY_FLOAT64,
    NPY_TYPE_COUNT
};

struct npy_shape {
    size_t rank; /* 0 for a single value */
    size_t lengths[NPY_MAX_RANK];
};

size_t npy_type_size(enum npy_type type);
const char *npy_type_name(enum npy_type type); /* as NumPy has it, such as "float32" */
char npy_type_kind(enum npy_type type);        /* 'b', 'i', 'u' or 'f' */

/* Whether an array of this shape, with elements of `element_size` bytes, is within the limits. */
bool npy_shape_fits(const struct npy_shape *shape, size_t element_size);

/* The number of elements in a shape that fits. */
size_t npy_shape_count(const struct npy_shape *shape);

/* The shape as Python prints it, such as "(3,)". Each length takes 20 digits at most. */
struct npy_shape_text {
    char text[NPY_MAX_RANK * 22 + 3];
};
struct npy_shape_text npy_shape_describe(const struct npy_shape *shape);

#endif
