/* Counting heap allocations. Linking allocations.c replaces malloc for the whole process. */
#ifndef BENCH_ALLOCATIONS_H
#define BENCH_ALLOCATIONS_H

#include <stddef.h>

/* How many the calling thread has made so far. */
size_t allocation_count(void);

#endif
