/* Random inputs for the kernels of kernels/varied/. */
#ifndef BENCH_INPUTS_H
#define BENCH_INPUTS_H

#include <CL/cl.h>

#define INPUT_COUNT 4096

/* The same as in kernels/varied/prelude.h, which describes the fields. */
typedef struct inputs {
    cl_double doubles[INPUT_COUNT];
    cl_double odd_doubles[INPUT_COUNT];
    cl_ulong bits[INPUT_COUNT];
    cl_float floats[INPUT_COUNT];
    cl_float odd_floats[INPUT_COUNT];
} inputs;

void inputs_draw(inputs *drawn, long seed);

#endif
