/* How each kind of kernel divides its work, for each family of kernels. The numbers that were tuned
 * are all here, apart from the algorithms. */
#ifndef ALGO_PRIMITIVES_POLICY_H
#define ALGO_PRIMITIVES_POLICY_H

#include "algo/primitives/call.h"

enum work {
    WORK_TRANSFORM,
    WORK_FOLD, /* a reduction, or a histogram */
    WORK_SCAN,
    WORK_SELECT,
    WORK_RADIX_SORT,
    WORK_RADIX_PAIRS, /* with values, where that has a policy of its own: in single passes */
    WORK_MERGE,
    WORK_KIND_COUNT
};

/* The bytes of local memory that a work-group may use. */
size_t policy_local_memory(const struct call *call);

/* The shape for the call's family, count and buffers. Each element becomes a value of `value_size`
 * bytes in registers, and each work-item needs `local_size` bytes of local memory. */
struct launch_shape policy_shape(struct call *call, enum work work, size_t value_size,
                                 size_t local_size);

#endif
