/* Each term comes from a header that is found in another way. */
#include "../common/shared.h"
#include "parts/near.h"
#include <library/listed.h>

#ifndef EXTRA
#define EXTRA 0
#endif

__kernel void answer(__global int *out)
{
    *out = NEAR + SHARED + LISTED + QUOTED + EXTRA;
}

__kernel void scale(__global float *out, float factor, struct_of_three three)
{
    *out = factor * (float)three.values[2];
}

/* NVIDIA's driver needs special care for a kernel without parameters. */
#ifndef ALL_HAVE_PARAMETERS
__kernel void nothing(void)
{
}
#endif
