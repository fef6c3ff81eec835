/* Public structs that begin with their size. */
#include "base/sized.h"

#include <string.h>

enum {
    LARGEST_PLAUSIBLE_SIZE = 65536
};

static size_t size_of(const void *given, size_t first_size)
{
    size_t size = *(const size_t *)given;
    return size ? size : first_size;
}

cl_int sized_read(void *own, size_t own_size, const void *given, size_t first_size,
                  struct error *error)
{
    memset(own, 0, own_size);
    if (!given)
        return CL_SUCCESS;
    size_t size = size_of(given, first_size);
    /* Any other size would end in the middle of a field. */
    bool is_whole = size == first_size || size % sizeof size == 0;
    if (!is_whole || size > LARGEST_PLAUSIBLE_SIZE)
        return error_set(error, CL_INVALID_VALUE,
                         "struct_size is %zu, which is not the struct's size", size);
    for (size_t i = own_size; i < size; i++)
        if (((const char *)given)[i])
            return error_set(error, CL_INVALID_VALUE,
                             "the options set a field that Kiln " KILN_VERSION " does not have");
    memcpy(own, given, size < own_size ? size : own_size);
    return CL_SUCCESS;
}

void sized_write(void *given, const void *own, size_t own_size, size_t first_size)
{
    size_t size = size_of(given, first_size);
    if (size > own_size)
        size = own_size;
    if (size > sizeof size)
        memcpy((char *)given + sizeof size, (const char *)own + sizeof size, size - sizeof size);
}
