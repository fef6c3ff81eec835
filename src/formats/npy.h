/* NumPy's .npy files of booleans, integers and real numbers.
 *
 * Versions 1.0, 2.0 and 3.0 are read, in either byte order and in C or Fortran order. As in NumPy,
 * bytes after the array are ignored. Everything here is thread-safe. */
#ifndef FORMATS_NPY_H
#define FORMATS_NPY_H

#include "formats/input_file.h"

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

struct npy_array {
    enum npy_type type;
    struct npy_shape shape;
    void *data; /* in C order and the host's byte order */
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

bool npy_is_start(struct input_file file);

/* Reads a file's contents, which may be anything, and allocates no more than their size. On
 * success the caller frees array->data, which is not NULL even for an empty array. On failure it
 * is NULL. */
bool npy_parse(const void *bytes, size_t size, struct npy_array *array, struct format_error *error);

/* The same for a file or a pipe. */
bool npy_load(const char *path, struct npy_array *array, struct format_error *error);

/* Writes the bytes that numpy.save writes, in the way of formats/output_file.h. */
bool npy_save(const char *path, const struct npy_array *array, struct format_error *error);

#endif
