/* Makes any driver refuse the rectangles that NVIDIA's does, by standing in front of the loader. */
#ifndef TESTS_MEMORY_STRICT_DRIVER_H
#define TESTS_MEMORY_STRICT_DRIVER_H

#include <stdbool.h>
#include <stddef.h>

extern bool driver_is_strict;
extern size_t strict_refusals;

#endif
