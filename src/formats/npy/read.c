/* Reads .npy files into C order and the host's byte order. */
#include "formats/npy.h"
#include "formats/npy/header.h"

#include <stdlib.h>
#include <string.h>

/* Walks `to` in C order, where the last index runs fastest. In `from` the first one does. */
static void copy_from_fortran_order(unsigned char *to, const unsigned char *from,
                                    const struct npy_shape *shape, size_t element_size)
{
    size_t strides[NPY_MAX_RANK];
    for (size_t axis = 0; axis < shape->rank; axis++)
        strides[axis] = axis ? strides[axis - 1] * shape->lengths[axis - 1] : element_size;

    size_t index[NPY_MAX_RANK] = {0};
    size_t offset = 0;
    for (size_t left = npy_shape_count(shape); left > 0; left--, to += element_size) {
        memcpy(to, from + offset, element_size);
        for (size_t axis = shape->rank; axis-- > 0;) {
            offset += strides[axis];
            if (++index[axis] < shape->lengths[axis])
                break;
            offset -= index[axis] * strides[axis];
            index[axis] = 0;
        }
    }
}

static void swap_bytes(unsigned char *data, size_t size, size_t element_size)
{
    for (size_t start = 0; start < size; start += element_size)
        for (size_t low = start, high = start + element_size - 1; low < high; low++, high--) {
            unsigned char byte = data[low];
            data[low] = data[high];
            data[high] = byte;
        }
}

static bool copy_elements(const void *bytes, size_t size, const struct npy_header *header,
                          struct npy_array *array, struct format_error *error)
{
    size_t element_size = header->element_size;
    size_t data_size = npy_shape_count(&header->shape) * element_size;
    if (data_size > size - header->data_offset)
        return FORMAT_FAIL(error, "the file is cut short: it has %zu of its %zu bytes of data",
                           size - header->data_offset, data_size);
    unsigned char *data = calloc(data_size ? data_size : 1, 1);
    if (!data)
        return FORMAT_FAIL(error, "there is no memory for %zu bytes", data_size);

    const unsigned char *stored = (const unsigned char *)bytes + header->data_offset;
    if (header->fortran_order)
        copy_from_fortran_order(data, stored, &header->shape, element_size);
    else
        memcpy(data, stored, data_size);
    if (header->swapped)
        swap_bytes(data, data_size, element_size);
    /* NumPy takes any other byte as true too, and saves it as it is. */
    if (header->type == NPY_BOOL)
        for (size_t i = 0; i < data_size; i++)
            data[i] = data[i] != 0;

    *array = (struct npy_array){.type = header->type, .shape = header->shape, .data = data};
    return true;
}

bool npy_parse(const void *bytes, size_t size, struct npy_array *array, struct format_error *error)
{
    *array = (struct npy_array){0};
    struct npy_header header;
    return npy_header_parse(bytes, size, &header, error) && npy_header_check_type(&header, error) &&
           copy_elements(bytes, size, &header, array, error);
}

bool npy_parse_real(const void *bytes, size_t size, struct npy_array *array,
                    struct format_error *error)
{
    struct npy_header header;
    if (!npy_header_parse(bytes, size, &header, error) || header.kind != 'f' ||
        header.element_size != sizeof(long double))
        return npy_parse(bytes, size, array, error);
    *array = (struct npy_array){0};
    if (!copy_elements(bytes, size, &header, array, error))
        return false;
    array->type = NPY_FLOAT64;
    for (size_t i = 0, count = npy_shape_count(&array->shape); i < count; i++) {
        long double wide;
        memcpy(&wide, (char *)array->data + i * sizeof wide, sizeof wide);
        ((double *)array->data)[i] = (double)wide;
    }
    return true;
}

bool npy_parse_word(const void *bytes, size_t size, struct npy_word *word,
                    struct format_error *error)
{
    *word = (struct npy_word){""};
    struct npy_header header;
    if (!npy_header_parse(bytes, size, &header, error))
        return false;
    if ((header.kind != 'S' && header.kind != 'U') || npy_shape_count(&header.shape) != 1)
        return FORMAT_FAIL(error, "it is not a single string");
    /* Without its zeros, a letter of ASCII is the same byte in UTF-32 of either order. */
    const char *text = bytes;
    for (size_t at = header.data_offset, length = 0; at < size && length + 1 < sizeof word->text;
         at++)
        if (text[at])
            word->text[length++] = (char)(text[at] >= ' ' && text[at] <= '~' ? text[at] : '?');
    return true;
}

bool npy_load(const char *path, struct npy_array *array, struct format_error *error)
{
    *array = (struct npy_array){0};
    struct input_file file;
    bool loaded = input_file_read(path, npy_is_start, &file, error) &&
                  npy_parse(file.bytes, file.size, array, error);
    free(file.bytes);
    return loaded;
}
