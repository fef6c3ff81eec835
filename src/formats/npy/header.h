/* The header of a .npy file, which comes before the elements:
 *
 *   6 bytes        NPY_MAGIC
 *   2 bytes        the major and the minor version
 *   2 or 4 bytes   the length of the text, little-endian; 2 bytes in version 1.0
 *   text           a Python dictionary, then spaces and a line end:
 *                  {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#ifndef FORMATS_NPY_HEADER_H
#define FORMATS_NPY_HEADER_H

#include "formats/input_file.h"
#include "formats/npy/type.h"

#define NPY_MAGIC_SIZE (sizeof NPY_MAGIC - 1)
#define NPY_HOST_ORDER (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<')

enum {
    NPY_STRING_SIZE = 32
};

struct npy_header {
    char dtype[NPY_STRING_SIZE]; /* as the file has it, such as "<f4" */
    char kind;                   /* its letter */
    size_t element_size;         /* its number */
    enum npy_type type;          /* NPY_TYPE_COUNT if it is none of those */
    struct npy_shape shape;      /* one that fits */
    bool swapped;                /* the byte order is not the host's */
    bool fortran_order;
    size_t data_offset; /* no further than the end of the file */
};

/* Whether the file starts as a .npy file does. */
bool npy_is_start(struct input_file file);

bool npy_header_parse(const unsigned char *bytes, size_t size, struct npy_header *header,
                      struct format_error *error);

/* Fails unless the header's type is one of enum npy_type. */
bool npy_header_check_type(const struct npy_header *header, struct format_error *error);

#endif
