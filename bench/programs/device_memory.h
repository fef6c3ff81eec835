/* Counting the device's memory. Linking device_memory.c replaces the loader's functions that make,
 * retain and release buffers, for the whole process. Pinned host memory is not counted. */
#ifndef BENCH_DEVICE_MEMORY_H
#define BENCH_DEVICE_MEMORY_H

#include <stddef.h>

/* The most bytes that were in buffers at once since the last call. */
size_t device_memory_peak(void);

#endif
