/* Writes .npy files as numpy.save does. */
#include "formats/npy.h"
#include "formats/npy/header.h"
#include "formats/output_file.h"

#include <stdio.h>

enum {
    PREAMBLE_SIZE = NPY_MAGIC_SIZE + 4,
    DATA_ALIGNMENT = 64,
    /* NumPy leaves room for the first length to grow to this many digits. */
    GROWTH_DIGITS = 21
};

/* Always version 1.0: the longest shape is far from needing 2.0. */
static void write_header(FILE *stream, const struct npy_array *array)
{
    size_t element_size = npy_type_size(array->type);
    char text[sizeof(struct npy_shape_text) + 64];
    int length =
        snprintf(text, sizeof text, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': %s, }",
                 element_size == 1 ? '|' : NPY_HOST_ORDER, npy_type_kind(array->type), element_size,
                 npy_shape_describe(&array->shape).text);
    if (array->shape.rank > 0)
        length += GROWTH_DIGITS - snprintf(NULL, 0, "%zu", array->shape.lengths[0]);
    length++; /* the line end */
    length += DATA_ALIGNMENT - (PREAMBLE_SIZE + length) % DATA_ALIGNMENT;
    fprintf(stream, "%s%c%c%c%c%-*s\n", NPY_MAGIC, 1, 0, length & 0xff, length >> 8, length - 1,
            text);
}

bool npy_save(const char *path, const struct npy_array *array, struct format_error *error)
{
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    write_header(file.stream, array);
    size_t count = npy_shape_count(&array->shape);
    if (count > 0)
        fwrite(array->data, npy_type_size(array->type), count, file.stream);
    return output_file_commit(&file, error);
}
