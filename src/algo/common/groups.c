/* Dividing work into work-groups that suit the device. */
#include "algo/common/groups.h"

#include <CL/cl_ext.h>
#include <sys/param.h>

bool device_is_gpu(const kiln *k)
{
    return !(kiln_device_describe(k)->type & CL_DEVICE_TYPE_CPU);
}

bool uses_gpu_kernels(const kiln *k, cl_device_type tuned_for, struct error *error)
{
    if (tuned_for && tuned_for != CL_DEVICE_TYPE_GPU && tuned_for != CL_DEVICE_TYPE_CPU)
        error_set(error, CL_INVALID_VALUE, "tuned_for must be CL_DEVICE_TYPE_GPU or _CPU");
    return tuned_for ? tuned_for != CL_DEVICE_TYPE_CPU : device_is_gpu(k);
}

size_t group_size_up_to(const kiln *k, size_t wanted)
{
    size_t size = 1;
    while (size * 2 <= wanted && size * 2 <= kiln_device_describe(k)->max_work_group_size)
        size *= 2;
    return size;
}

struct partition partition_units(const kiln *k, size_t units, size_t groups_per_compute_unit)
{
    size_t most = MAX(kiln_device_describe(k)->compute_units, 1) * groups_per_compute_unit;
    size_t each = MAX(howmany(units, most), 1);
    return (struct partition){units, each, howmany(units, each)};
}

unsigned ptx_generation(const kiln_device_info *device)
{
    cl_uint major = 0;
    if (device->takes_ptx)
        clGetDeviceInfo(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major,
                        NULL);
    return major;
}
