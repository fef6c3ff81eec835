/* Checking a launch's range, and deciding what the driver is given for it. */
#ifndef RUNTIME_KERNEL_RANGE_H
#define RUNTIME_KERNEL_RANGE_H

#include "runtime/kernel/kernel.h"

struct launch_plan {
    const size_t *offset, *local; /* for clEnqueueNDRangeKernel, so either may be NULL */
    size_t chosen[3];             /* where `local` points if Kiln chose it */
    bool is_empty;
    bool is_new_size; /* the driver makes a record for each new size: see overlap.h */
};

/* Whether `range` equals the last plain range, whose plan can be reused. It need not be valid. */
static inline bool range_is_repeated(const struct range_history *history, const kiln_range *range)
{
    const kiln_range *last = &history->plain_range;
    size_t difference = range->dimensions ^ last->dimensions;
    for (size_t i = 0; i < 3; i++)
        difference |= (range->global[i] ^ last->global[i]) | (range->local[i] ^ last->local[i]) |
                      (range->offset[i] ^ last->offset[i]);
    return !difference && last->dimensions;
}

/* `range` has 1, 2 or 3 dimensions. The plan points into it and into the kernel's facts. */
cl_int range_plan(kiln *k, const kiln_device_info *device, const struct kernel_facts *kernel,
                  const kiln_range *range, struct launch_plan *plan);

/* Reports a launch that was refused with `status`, and names the cause if it is the local size. */
cl_int range_explain_refusal(kiln *k, const kiln_device_info *device,
                             const struct kernel_facts *kernel, const kiln_range *range,
                             const size_t *local, cl_int status);

#endif
