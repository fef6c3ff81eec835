/* Random inputs: ordinary numbers, and the ones at the edges of floating point. */
#include "inputs.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct limits {
    double smallest_normal;
    double largest;
    int largest_exponent;
} limits;

static double draw_odd(limits type)
{
    double sign = drand48() < 0.5 ? -1 : 1;
    switch (lrand48() % 10) {
    case 0:
        return NAN;
    case 1:
        return sign * INFINITY;
    case 2:
        return sign * 0.0;
    case 3:
    case 4:
        return sign * type.smallest_normal * drand48();
    case 5:
        return sign * type.smallest_normal * (1 + drand48());
    case 6:
        return sign * type.largest * drand48();
    case 7:
        return sign * ((double)(lrand48() % 100) + 0.5);
    default:
        return sign * ldexp(drand48(), (int)((2 * drand48() - 1) * type.largest_exponent));
    }
}

void inputs_draw(inputs *drawn, long seed)
{
    srand48(seed);
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        drawn->doubles[i] = 8 * drand48() - 4;
        drawn->odd_doubles[i] = draw_odd((limits){DBL_MIN, DBL_MAX, DBL_MAX_EXP});
        drawn->bits[i] = (cl_ulong)mrand48() << 32;
        drawn->bits[i] |= (cl_uint)mrand48();
        drawn->floats[i] = (float)(8 * drand48() - 4);
        drawn->odd_floats[i] = (float)draw_odd((limits){FLT_MIN, FLT_MAX, FLT_MAX_EXP});
    }
}
