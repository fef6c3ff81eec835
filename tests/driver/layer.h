/* A test driver that is a layer over the real one. layer.c has what the loader calls. */
#ifndef TESTS_DRIVER_LAYER_H
#define TESTS_DRIVER_LAYER_H

#include "reply.h"

#include <CL/cl_icd.h>

extern const cl_icd_dispatch *real;

/* Each driver defines this, with just the functions that it replaces. */
extern const cl_icd_dispatch own;

#endif
