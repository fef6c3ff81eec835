/* Reads and writes NumPy's .npy files of booleans, integers and real numbers.
 *
 * Versions 1.0, 2.0 and 3.0 are read, in either byte order and in C or Fortran order. As in NumPy,
 * bytes after the array are ignored. Everything here is thread-safe. */
#ifndef FORMATS_NPY_H
#define FORMATS_NPY_H

#include "formats/input_file.h"
#include "formats/npy/header.h"

struct npy_array {
    enum npy_type type;
    struct npy_shape shape;
    void *data; /* in C order and the host's byte order */
};

/* Reads a file's contents, which may be anything, and allocates no more than their size. On
 * success the caller frees array->data, which is not NULL even for an empty array. On failure it
 * is NULL. */
bool npy_parse(const void *bytes, size_t size, struct npy_array *array, struct format_error *error);

/* The same for a file or a pipe. */
bool npy_load(const char *path, struct npy_array *array, struct format_error *error);

/* Like npy_parse(), but also rounds long doubles to float64. A file does not say how they are laid
 * out, so they are taken for this machine's, as NumPy takes them. */
bool npy_parse_real(const void *bytes, size_t size, struct npy_array *array,
                    struct format_error *error);

/* Exact, except that a 64-bit integer is rounded to the nearest double. */
double npy_element(const struct npy_array *array, size_t index);

/* Reads a file of one string, cut short and made printable. */
struct npy_word {
    char text[16];
};
bool npy_parse_word(const void *bytes, size_t size, struct npy_word *word,
                    struct format_error *error);

/* Writes the bytes that numpy.save writes, through formats/output_file.h. */
bool npy_save(const char *path, const struct npy_array *array, struct format_error *error);

#endif
