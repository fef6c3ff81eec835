/* A loop on all cores, for making and checking large inputs. */
#ifndef BENCH_PARALLEL_H
#define BENCH_PARALLEL_H

#include <stddef.h>

/* Does the items from `first` up to `end`. */
typedef void range_function(void *context, size_t first, size_t end);

/* Covers `count` items with calls from several threads, and returns when all are done. */
void in_parallel(size_t count, range_function *function, void *context);

#endif
