/* OpenCL C's scalar and vector types, by name. */
#ifndef BASE_TYPE_H
#define BASE_TYPE_H

#include "base/buffer.h"

#include <kiln/type.h>

static inline kiln_type type_scalar(kiln_type type)
{
    return type & 0xff;
}

/* As the public functions of the same names. */
unsigned type_lanes(kiln_type type);
size_t type_size(kiln_type type);
const char *type_name(kiln_type type);

/* The type in a driver's name for a parameter, such as "uint4*"; else KILN_UNTYPED. */
kiln_type type_parse(struct bytes name);

#endif
