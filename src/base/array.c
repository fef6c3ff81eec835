/* A growing array of any type. */
#include "base/array.h"

void *array_grow(void *items, size_t item_size, size_t count, size_t more, size_t *capacity,
                 bool *failed)
{
    if (*failed || more <= *capacity - count)
        return items;
    size_t wanted = count + (more > count ? more : count);
    void *grown = wanted > count ? reallocarray(items, wanted, item_size) : NULL;
    *failed = !grown;
    if (!grown)
        return items;
    *capacity = wanted;
    return grown;
}
