/* A variant is the filter's program for one shape. A filter keeps the most recently used ones, so
 * that frames of a few kinds can alternate without a build. */
#ifndef ALGO_FILTER_VARIANT_H
#define ALGO_FILTER_VARIANT_H

#include "algo/filter/tiling.h"

struct filter_variant {
    struct filter_variant *next;
    struct filter_shape shape;
    struct tiling tilings[PASS_COUNT];
    struct gpu_loop loops[PASS_COUNT]; /* on a GPU */
    cl_kernel kernels[KERNEL_COUNT];   /* made when first needed */
};

/* Returns the shape's variant, or NULL, and moves it to the front of the list. */
struct filter_variant *variant_find(struct filter_variant **list, const struct filter_shape *shape);

/* Adds a variant at the front, for the caller to fill in its tilings and loops, and drops the last
 * one if the list is full. `owner` is the filter, which keeps the kernels. These two give NULL on
 * failure. */
struct filter_variant *variant_add(kiln *k, void *owner, struct filter_variant **list,
                                   const struct filter_shape *shape);
cl_kernel variant_kernel(kiln *k, void *owner, struct filter_variant *variant,
                         enum filter_pass pass);

#endif
