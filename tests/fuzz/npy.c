/* Fuzzes the .npy reader. */
#include "harness/harness.h"

#include "base/file.h"
#include "formats/npy.h"

#include <stdlib.h>
#include <string.h>

static void replace_text(struct buffer *file, const char *old, const char *new)
{
    char *place = memmem(file->data, file->size, old, strlen(old));
    if (place)
        memcpy(place, new, strlen(old));
}

void fuzz_prepare(void)
{
    static double values[24];
    for (enum npy_type type = 0; type < NPY_TYPE_COUNT; type++) {
        struct npy_array array = {type, {type % 4, {2, 3, 4}}, values};
        struct format_error error;
        struct buffer file = {0};
        fuzz_require(npy_save("seed.npy", &array, &error) && !file_read("seed.npy", 4096, &file));
        fuzz_add_seed(buffer_bytes(&file));
        replace_text(&file, "False", "True ");
        replace_text(&file, "'<", "'>");
        fuzz_add_seed(buffer_bytes(&file));
        buffer_free(&file);
    }
}

void fuzz_one(struct bytes input)
{
    struct npy_array array;
    struct format_error error;
    if (!npy_parse(input.data, input.size, &array, &error)) {
        fuzz_require(!array.data);
        return;
    }
    size_t element_size = npy_type_size(array.type);
    fuzz_require(array.data && npy_shape_fits(&array.shape, element_size));
    size_t size = npy_shape_count(&array.shape) * element_size;
    fuzz_require(size <= input.size && npy_shape_describe(&array.shape).text[0] == '(');
    for (size_t i = 0; array.type == NPY_BOOL && i < size; i++)
        fuzz_require(((const unsigned char *)array.data)[i] <= 1);
    free(array.data);
}
