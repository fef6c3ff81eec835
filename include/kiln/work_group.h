/* A kernel's limits, and work-groups that suit it. All are for the active queue's device, and take
 * any kernel. */
#ifndef KILN_WORK_GROUP_H
#define KILN_WORK_GROUP_H

#include <kiln/launch.h>

typedef struct kiln_limits {
    size_t struct_size;    /* set by the caller */
    size_t most_items;     /* in a work-group */
    size_t most_along[3];  /* each axis */
    size_t multiple;       /* of items that runs best */
    size_t required[3];    /* reqd_work_group_size, or zeros */
    cl_ulong local_memory; /* in bytes, with that of the arguments last set */
    cl_ulong private_memory;
} kiln_limits;

/* Fills `limits` in. A NULL kernel is CL_INVALID_KERNEL. */
KILN_API cl_int kiln_kernel_limits(kiln *k, cl_kernel kernel, kiln_limits *limits);

/* `range` with a good local size that divides its global size. For a size with no small factors
 * there is none but 1: prefer kiln_padded(). Where these two choose a size, they fail like the
 * above, or with CL_INVALID_WORK_DIMENSION, and then return an empty range. */
KILN_API kiln_range kiln_fitted(kiln *k, cl_kernel kernel, kiln_range range);

/* `range` with its global size rounded up to whole work-groups: its own, or good ones if it has
 * none. The kernel must pass over the items beyond the true size. */
KILN_API kiln_range kiln_padded(kiln *k, cl_kernel kernel, kiln_range range);

/* The least multiple of `step` that is not below `size`; SIZE_MAX, which no launch or allocation
 * takes, if there is none. A step of zero counts as one. Thread-safe. */
KILN_API size_t kiln_round_up(size_t size, size_t step);

#endif
