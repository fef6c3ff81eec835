/* Launch shapes: which kind of kernel suits the device, and how work is divided into work-groups.
 */
#ifndef ALGO_COMMON_GROUPS_H
#define ALGO_COMMON_GROUPS_H

#include "base/error.h"

#include <kiln/kiln.h>

/* Whether the kernels for GPUs suit the device. They do for all but CPUs. */
bool device_is_gpu(const kiln *k);

/* The same, unless the caller's option `tuned_for` names a kind of device. */
bool uses_gpu_kernels(const kiln *k, cl_device_type tuned_for, struct error *error);

/* The major compute capability of a device that takes PTX, or else 0. */
unsigned ptx_generation(const kiln_device_info *device);

/* The greatest power of two that is neither above `wanted` nor the device's limit on a group. */
size_t group_size_up_to(const kiln *k, size_t wanted);

/* Units of work, such as blocks of rows, divided evenly among work-groups. */
struct partition {
    size_t units, units_per_group, groups;
};
struct partition partition_units(const kiln *k, size_t units, size_t groups_per_compute_unit);

static inline kiln_range range_of_groups(size_t groups, size_t group_size)
{
    return kiln_grouped(kiln_1d(groups * group_size), kiln_1d(group_size));
}

#endif
