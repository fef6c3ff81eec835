/* The public functions on kiln_type and half floats. */
#include "base/type.h"

#include <CL/cl_half.h>

size_t kiln_type_size(kiln_type type)
{
    return type_size(type);
}

kiln_type kiln_type_scalar(kiln_type type)
{
    return type_lanes(type) ? type_scalar(type) : KILN_UNTYPED;
}

unsigned kiln_type_lanes(kiln_type type)
{
    return type_lanes(type);
}

const char *kiln_type_name(kiln_type type)
{
    return type_name(type);
}

cl_half kiln_half_from_float(float value)
{
    return cl_half_from_float(value, CL_HALF_RTE);
}

float kiln_half_to_float(cl_half half)
{
    return cl_half_to_float(half);
}
