/* Checked launches. */
#include "runtime/kernel/argument.h"
#include "runtime/queue/command.h"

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

static cl_int explain_refusal(kiln *k, const struct command *command,
                              const struct kernel_facts *kernel, const kiln_range *range,
                              const size_t *local, cl_int status)
{
    const kiln_device_info *device = command ? command->device : k->device;
    if (local && explain_group(k, device->id, kernel, range, local, status))
        return status;
    return state_fail(k, LAUNCH_OPERATION, status, "%s: the driver refuses the launch",
                      kernel->parameters.signature.name);
}

/* A NULL `command` is the plain kiln_run(), which has nanoseconds to spare: inlining gives it a
 * copy without the tests of `command`. */
__attribute__((always_inline)) static inline cl_int
launch(kiln *k, struct command *command, const struct kernel_facts *kernel, const kiln_range *range,
       const kiln_argument *arguments, size_t count)
{
    const char *name = kernel->parameters.signature.name;
    if (!range || range->dimensions < 1 || range->dimensions > 3)
        return state_fail(k, LAUNCH_OPERATION, CL_INVALID_WORK_DIMENSION,
                          "%s: the range has %u dimensions, not 1, 2 or 3", name,
                          range ? range->dimensions : 0);
    cl_int status =
        argument_set_all(k, command ? command->queue : k->queue,
                         command ? command->device : k->device, kernel, arguments, count);
    if (status)
        return status;

    cl_uint local_count = 0;
    bool has_offset = false;
    for (cl_uint i = 0; i < range->dimensions; i++) {
        if (range->global[i] == 0)
            return command ? command_end_empty(k, command) : CL_SUCCESS;
        /* A negative count, turned into size_t, would run for ever or write anywhere. */
        if (range->global[i] > PTRDIFF_MAX || range->offset[i] > PTRDIFF_MAX)
            return state_fail(k, LAUNCH_OPERATION, CL_INVALID_GLOBAL_WORK_SIZE,
                              "%s: the global size or offset along %c is negative", name, "xyz"[i]);
        local_count += range->local[i] != 0;
        has_offset |= range->offset[i] != 0;
    }
    if (local_count && local_count < range->dimensions)
        return explain_refusal(k, command, kernel, range, range->local, CL_INVALID_WORK_GROUP_SIZE);
    const size_t *local = kernel->required_group[0] ? kernel->required_group : NULL;
    if (local_count)
        local = range->local;
    const size_t *offset = has_offset ? range->offset : NULL;
    if (command)
        status = launch_enqueue(&k->launches, command->queue, kernel->handle, range->dimensions,
                                offset, range->global, local, COMMAND_EVENTS(command));
    else
        status = launch_enqueue(&k->launches, k->queue, kernel->handle, range->dimensions, offset,
                                range->global, local, 0, NULL, NULL);
    if (status)
        return explain_refusal(k, command, kernel, range, local, status);
    return command ? command_end(k, command, status, "clEnqueueNDRangeKernel") : CL_SUCCESS;
}

cl_int kiln_launch_when(kiln *k, cl_kernel kernel, const kiln_range *range,
                        const kiln_argument *arguments, size_t count, const kiln_when *when)
{
    struct command command = {.operation = LAUNCH_OPERATION};
    cl_int status = command_begin(k, &command, when);
    if (status)
        return status;
    if (!kernel)
        return state_fail(k, LAUNCH_OPERATION, CL_INVALID_KERNEL, "the kernel is NULL");

    struct kernel_facts asked;
    const struct kernel_facts *facts = kernel_find(k, kernel);
    if (!facts) {
        facts = &asked;
        status = state_check_call(k, LAUNCH_OPERATION, kernel_ask_driver(k, kernel, &asked),
                                  "clGetKernelInfo");
    }
    if (!status) {
        command.kernel = facts->parameters.signature.name;
        status = launch(k, &command, facts, range, arguments, count);
    }
    if (facts == &asked)
        parameters_free(&asked.parameters);
    return status;
}

cl_int kiln_launch(kiln *k, cl_kernel kernel, const kiln_range *range,
                   const kiln_argument *arguments, size_t count)
{
    static const kiln_when async = {.struct_size = sizeof async, .async = true};
    cl_int status = state_check(k);
    if (status)
        return status;
    const struct kernel_facts *known = kernel_find(k, kernel);
    if (!known || k->watches_all)
        return kiln_launch_when(k, kernel, range, arguments, count, &async);
    return launch(k, NULL, known, range, arguments, count);
}
