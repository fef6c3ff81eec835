/* A kernel's limits, and work-groups that suit it. */
#include "base/sized.h"
#include "runtime/kernel/kernel.h"

#include <sys/param.h>

/* Large enough to hide a GPU's latencies and a CPU's cost for each group, and small enough for
 * several to share a GPU's compute unit. */
#define GOOD_ITEMS 256

/* In two or three dimensions: a row that fills whole cache lines, and leaves room for a tile. */
#define GOOD_ROW 32

static cl_int ask(kiln *k, const char *operation, cl_kernel kernel, kiln_limits *limits)
{
    *limits = (kiln_limits){0};
    const struct {
        cl_kernel_work_group_info name;
        size_t size;
        void *value;
    } queries[] = {
        {CL_KERNEL_WORK_GROUP_SIZE, sizeof limits->most_items, &limits->most_items},
        {CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof limits->multiple, &limits->multiple},
        {CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof limits->required, limits->required},
        {CL_KERNEL_LOCAL_MEM_SIZE, sizeof limits->local_memory, &limits->local_memory},
        {CL_KERNEL_PRIVATE_MEM_SIZE, sizeof limits->private_memory, &limits->private_memory},
    };
    cl_int status = state_check(k);
    for (size_t i = 0; i < COUNT_OF(queries) && !status; i++)
        status = state_check_call(k, operation,
                                  clGetKernelWorkGroupInfo(kernel, k->device->id, queries[i].name,
                                                           queries[i].size, queries[i].value, NULL),
                                  "clGetKernelWorkGroupInfo");
    if (status)
        return status;
    size_t axes[16] = {1, 1, 1};
    clGetDeviceInfo(k->device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof axes, axes, NULL);
    memcpy(limits->most_along, axes, sizeof limits->most_along);
    return CL_SUCCESS;
}

cl_int kiln_kernel_limits(kiln *k, cl_kernel kernel, kiln_limits *limits)
{
    kiln_limits own;
    cl_int status = ask(k, __func__, kernel, &own);
    if (!status && !limits)
        return state_fail(k, __func__, CL_INVALID_VALUE, "limits is NULL");
    if (!status)
        sized_write(limits, &own, sizeof own, SIZE_THROUGH(kiln_limits, private_memory));
    return status;
}

size_t kiln_round_up(size_t size, size_t step)
{
    size_t missing = step && size % step ? step - size % step : 0;
    return missing > SIZE_MAX - size ? SIZE_MAX : size + missing;
}

/* A power of two up to `most`, and no larger than the size needs. */
static size_t cover_of(size_t size, size_t most, size_t step)
{
    (void)step;
    size_t power = 1;
    while (power < size && power * 2 <= most)
        power *= 2;
    return power;
}

static kiln_range with_local_size(kiln *k, const char *operation, cl_kernel kernel,
                                  kiln_range range,
                                  size_t choose(size_t size, size_t most, size_t step))
{
    kiln_limits limits;
    if (ask(k, operation, kernel, &limits))
        return kiln_1d(0);
    if (range.dimensions < 1 || range.dimensions > 3) {
        state_fail(k, operation, CL_INVALID_WORK_DIMENSION,
                   "the range has %u dimensions, not 1, 2 or 3", range.dimensions);
        return kiln_1d(0);
    }
    size_t budget = MIN(limits.most_items, GOOD_ITEMS), rows = 1;
    for (cl_uint i = 1; i < range.dimensions; i++)
        rows *= MIN(range.global[i], GOOD_ITEMS);
    for (cl_uint i = 0; i < range.dimensions; i++) {
        size_t most = MIN(budget, limits.most_along[i]);
        if (i == 0 && rows * GOOD_ROW >= budget && range.dimensions > 1)
            most = MIN(most, limits.multiple > GOOD_ROW ? limits.multiple : GOOD_ROW);
        range.local[i] =
            limits.required[0]
                ? limits.required[i]
                : choose(range.global[i], most, i == 0 && limits.multiple ? limits.multiple : 1);
        budget /= range.local[i];
    }
    return range;
}

kiln_range kiln_fitted(kiln *k, cl_kernel kernel, kiln_range range)
{
    range = with_local_size(k, __func__, kernel, range, work_group_divisor);
    const struct kernel_facts *known = kiln_status(k) ? NULL : kernel_find(k, kernel);
    if (!known || known->required_group[0] || !variants_are_compiled(k, k->device))
        return range;
    size_t global[3] = {1, 1, 1};
    memcpy(global, range.global, range.dimensions * sizeof *global);
    if (variants_size_is_changing(&known->history->sizes, global)) {
        range.local[0] = variants_largest_shared(global[0], range.local[0]);
        range.local[1] = range.local[2] = 1;
    }
    return range;
}

kiln_range kiln_padded(kiln *k, cl_kernel kernel, kiln_range range)
{
    if (state_check(k))
        return kiln_1d(0);
    if (range.local[0] == 0)
        range = with_local_size(k, __func__, kernel, range, cover_of);
    for (cl_uint i = 0; i < range.dimensions && i < 3; i++)
        range.global[i] = kiln_round_up(range.global[i], range.local[i]);
    return range;
}
