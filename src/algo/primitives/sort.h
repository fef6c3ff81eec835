/* The two ways to sort. Each takes a call that has the variables `keys` and perhaps `values`, and
 * their order, and does the rest. */
#ifndef ALGO_PRIMITIVES_SORT_H
#define ALGO_PRIMITIVES_SORT_H

#include "algo/primitives/call.h"

struct sort_buffers {
    const struct variable *keys, *values; /* the second may be NULL */
    bool numbers_values;                  /* the values start as their indexes */
};

/* For numbers in their own order (radix_sort.c). */
void sort_by_digits(struct call *call, struct sort_buffers buffers);

/* For any order, and for `segments` unless that is NULL (merge.c). */
void sort_by_merging(struct call *call, struct sort_buffers buffers,
                     const struct variable *segments);

/* Adds kernels/passes.cl and its scratch buffers: `other_keys`, `other_values` and `tables`.
 * Returns the variable `pass`. */
struct variable *sort_add_passes(struct call *call, struct sort_buffers buffers,
                                 struct element word, size_t table_size);

#endif
