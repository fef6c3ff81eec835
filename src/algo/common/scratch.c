/* Device memory that an algorithm keeps from call to call. */
#include "algo/common/scratch.h"

cl_mem scratch_reserve(kiln *k, void *owner, struct scratch *scratch, size_t size)
{
    if (scratch->size < size) {
        kiln_object_drop(k, owner, scratch->buffer);
        scratch->buffer =
            kiln_object_keep(k, owner, kiln_buffer_from(k, KILN_UNTYPED, 1, size, NULL));
        scratch->size = scratch->buffer ? size : 0;
    }
    return scratch->buffer;
}
