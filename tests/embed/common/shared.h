/* Reached by two paths, and shared with the host, whose header is not embedded. */
#pragma once

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

#define SHARED 20

struct three {
    int values[3];
};
typedef struct three struct_of_three;
