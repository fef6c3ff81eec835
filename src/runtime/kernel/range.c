/* Checking a launch's range, and deciding what the driver is given for it. */
#include "runtime/kernel/range.h"

#include "runtime/context.h"
#include "runtime/kernel/argument.h"

#include <inttypes.h>

static cl_int explain_group(kiln *k, cl_device_id device, const struct kernel_facts *kernel,
                            const kiln_range *range, const size_t *local, cl_int status)
{
    const char *name = kernel->parameters.signature.name;
    const size_t *required = kernel->required_group;
    size_t most = 0, most_by_axis[16] = {0};
    clGetKernelWorkGroupInfo(kernel->handle, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most,
                             NULL);
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof most_by_axis, most_by_axis, NULL);
    double items = 1;
    for (cl_uint i = 0; i < 3; i++) {
        size_t size = i < range->dimensions ? local[i] : 1;
        items *= (double)size;
        if (required[0] && size != required[i])
            return state_fail(k, LAUNCH_OPERATION, status,
                              "%s requires work-groups of %zu x %zu x %zu, but the local size is "
                              "%zu along %c",
                              name, required[0], required[1], required[2], size, "xyz"[i]);
        if (size > most_by_axis[i])
            return state_fail(k, LAUNCH_OPERATION, status,
                              "%s: the local size %zu along %c is above the device's limit of %zu",
                              name, size, "xyz"[i], most_by_axis[i]);
        if (i < range->dimensions && (size == 0 || range->global[i] % size))
            return state_fail(k, LAUNCH_OPERATION, status,
                              "%s: the global size %zu along %c is not a multiple of the local "
                              "size %zu",
                              name, range->global[i], "xyz"[i], size);
    }
    if (items > (double)most)
        return state_fail(k, LAUNCH_OPERATION, status,
                          "%s: a work-group of %.0f items is above the kernel's limit of %zu", name,
                          items, most);
    return CL_SUCCESS;
}

cl_int range_explain_refusal(kiln *k, const kiln_device_info *device,
                             const struct kernel_facts *kernel, const kiln_range *range,
                             const size_t *local, cl_int status)
{
    if (local && explain_group(k, device->id, kernel, range, local, status))
        return status;
    return state_fail(k, LAUNCH_OPERATION, status, "%s: the driver refuses the launch",
                      kernel->parameters.signature.name);
}

static size_t most_items(const kiln_device_info *device, const struct kernel_facts *kernel)
{
    size_t most = 1;
    clGetKernelWorkGroupInfo(kernel->handle, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most,
                             &most, NULL);
    return most;
}

/* `global` has 1 along unused axes, here and below. */
static cl_int count_items(kiln *k, const struct driver *driver, const char *name,
                          const size_t global[3], size_t *items)
{
    *items = 1;
    for (size_t i = 0; i < 3; i++) {
        if (driver->largest_global_size && global[i] > driver->largest_global_size)
            return state_fail(k, LAUNCH_OPERATION, CL_INVALID_GLOBAL_WORK_SIZE,
                              "%s: the global size %zu along %c is above the driver's limit of "
                              "%" PRIu64,
                              name, global[i], "xyz"[i], driver -> largest_global_size);
        if (__builtin_mul_overflow(*items, global[i], items))
            return state_fail(k, LAUNCH_OPERATION, CL_INVALID_GLOBAL_WORK_SIZE,
                              "%s: %zu x %zu x %zu work-items are more than a size_t can count",
                              name, global[0], global[1], global[2]);
    }
    return CL_SUCCESS;
}

/* The driver might choose too many groups, so Kiln chooses large ones. */
static void choose_large_group(size_t most, const size_t global[3], struct launch_plan *plan)
{
    for (size_t i = 0; i < 3; i++) {
        plan->chosen[i] = work_group_divisor(global[i], most, 1);
        most /= plan->chosen[i];
    }
    plan->local = plan->chosen;
}

static cl_int check_group_count(kiln *k, const char *name, const kiln_range *range,
                                const size_t *local, uint64_t limit)
{
    size_t groups = 1;
    for (cl_uint i = 0; i < range->dimensions; i++)
        groups *= range->global[i] / local[i];
    if (groups <= limit)
        return CL_SUCCESS;
    return state_fail(k, LAUNCH_OPERATION, CL_INVALID_GLOBAL_WORK_SIZE,
                      "%s: %zu work-groups are above the driver's limit of %" PRIu64
                      "; use larger groups, as kiln_padded does, or several launches",
                      name, groups, limit);
}

static void remember(struct range_history *history, const kiln_range *range,
                     const struct launch_plan *plan)
{
    history->plain_range = *range;
    history->offset = plan->offset ? history->plain_range.offset : NULL;
    history->local = plan->local == range->local ? history->plain_range.local : plan->local;
}

static cl_int adapt_to_driver(kiln *k, const kiln_device_info *device,
                              const struct kernel_facts *kernel, const kiln_range *range,
                              const size_t global[3], struct launch_plan *plan)
{
    const struct driver *driver = k->context->targets[device->index].driver;
    const char *name = kernel->parameters.signature.name;
    size_t items;
    cl_int status = count_items(k, driver, name, global, &items);
    if (status)
        return status;
    if (driver->most_groups && items > driver->most_groups) {
        if (!plan->local)
            choose_large_group(most_items(device, kernel), global, plan);
        if ((status = check_group_count(k, name, range, plan->local, driver->most_groups)))
            return status;
    }
    enum size_kind kind = SIZE_FIXED;
    if (variants_are_compiled(k, device))
        kind = variants_note_size(&kernel->history->sizes, global);
    plan->is_new_size = kind != SIZE_FIXED;
    if (kind == SIZE_CHANGING && !plan->local) {
        variants_choose_group(&kernel->history->sizes, device, most_items(device, kernel), global,
                              plan->chosen);
        plan->local = plan->chosen;
    }
    if (kind != SIZE_CHANGING && plan->local != plan->chosen)
        remember(kernel->history, range, plan);
    return CL_SUCCESS;
}

cl_int range_plan(kiln *k, const kiln_device_info *device, const struct kernel_facts *kernel,
                  const kiln_range *range, struct launch_plan *plan)
{
    *plan =
        (struct launch_plan){.local = kernel->required_group[0] ? kernel->required_group : NULL};
    size_t global[3] = {1, 1, 1};
    cl_uint local_count = 0;
    for (cl_uint i = 0; i < range->dimensions; i++) {
        if ((plan->is_empty = range->global[i] == 0))
            return CL_SUCCESS;
        /* A negative count, turned into size_t, would run for ever or write anywhere. */
        if (range->global[i] > PTRDIFF_MAX || range->offset[i] > PTRDIFF_MAX)
            return state_fail(k, LAUNCH_OPERATION, CL_INVALID_GLOBAL_WORK_SIZE,
                              "%s: the global size or offset along %c is negative",
                              kernel->parameters.signature.name, "xyz"[i]);
        global[i] = range->global[i];
        local_count += range->local[i] != 0;
        if (range->offset[i])
            plan->offset = range->offset;
    }
    if (local_count && local_count < range->dimensions)
        return range_explain_refusal(k, device, kernel, range, range->local,
                                     CL_INVALID_WORK_GROUP_SIZE);
    if (local_count)
        plan->local = range->local;
    return adapt_to_driver(k, device, kernel, range, global, plan);
}
