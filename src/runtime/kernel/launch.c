/* Launches kernels, after checking their arguments and range. */
#include "runtime/kernel/argument.h"
#include "runtime/kernel/bounds.h"
#include "runtime/kernel/overlap.h"
#include "runtime/kernel/range.h"

static const kiln_when async = {.struct_size = sizeof async, .async = true};

static cl_int check_and_set(kiln *k, cl_command_queue queue, const kiln_device_info *device,
                            const struct kernel_launch *launch, struct launch_plan *plan)
{
    const kiln_range *range = launch->range;
    if (!range || range->dimensions < 1 || range->dimensions > 3) {
        state_fail(k, LAUNCH_OPERATION, CL_INVALID_WORK_DIMENSION,
                   "%s: the range has %u dimensions, not 1, 2 or 3",
                   launch->kernel->parameters.signature.name, range ? range->dimensions : 0);
        return CL_INVALID_WORK_DIMENSION;
    }
    cl_int status =
        argument_set_all(k, queue, device, launch->kernel, launch->arguments, launch->count);
    return status ? status : range_plan(k, device, launch->kernel, range, plan);
}

static cl_int enqueue(kiln *k, struct queue_command *command, const struct kernel_launch *launch,
                      const struct launch_plan *plan)
{
    const kiln_range *range = launch->range;
    if (plan->is_empty)
        return command_end_empty(k, command);
    command->kernel = launch->kernel->parameters.signature.name;
    if (k->settings.checks_bounds && bounds_begin(k, command, launch))
        return kiln_status(k);
    struct running_launch *slot = plan->is_new_size ? overlap_begin(k, command) : NULL;
    cl_int status =
        launch_enqueue(&k->launches, command->queue, launch->kernel->handle, range->dimensions,
                       plan->offset, range->global, plan->local, COMMAND_EVENTS(command));
    if (slot)
        overlap_end(k, slot, command);
    if (status)
        range_explain_refusal(k, command->device, launch->kernel, range, plan->local, status);
    if (command->on_end)
        status = bounds_end(k, command, launch);
    return status ? status : command_end(k, command, status, "clEnqueueNDRangeKernel");
}

cl_int kiln_launch_when(kiln *k, cl_kernel kernel, const kiln_range *range,
                        const kiln_argument *arguments, size_t count, const kiln_when *when)
{
    struct queue_command command = {.operation = LAUNCH_OPERATION};
    cl_int status = command_begin(k, &command, when);
    if (status)
        return status;
    if (!kernel)
        return state_fail(k, LAUNCH_OPERATION, CL_INVALID_KERNEL, "the kernel is NULL");

    struct kernel_facts asked;
    struct kernel_launch launch = {kernel_find(k, kernel), range, arguments, count};
    if (!launch.kernel) {
        launch.kernel = &asked;
        status = kernel_ask_driver(k, LAUNCH_OPERATION, kernel, &asked);
    }
    struct launch_plan plan;
    if (!status)
        status = check_and_set(k, command.queue, command.device, &launch, &plan);
    if (!status)
        status = enqueue(k, &command, &launch, &plan);
    if (launch.kernel == &asked)
        parameters_free(&asked.parameters);
    return status;
}

/* Enqueues on the active queue, for a launch that needs no event. */
static inline cl_int enqueue_plain(kiln *k, const struct kernel_facts *kernel,
                                   const kiln_range *range, const size_t *offset,
                                   const size_t *local)
{
    cl_int status = launch_enqueue(&k->launches, k->queue, kernel->handle, range->dimensions,
                                   offset, range->global, local, 0, NULL, NULL);
    return status ? range_explain_refusal(k, k->device, kernel, range, local, status) : status;
}

__attribute__((noinline)) static cl_int launch_other_range(kiln *k,
                                                           const struct kernel_launch *launch)
{
    struct launch_plan plan;
    cl_int status = check_and_set(k, k->queue, k->device, launch, &plan);
    if (status || plan.is_empty)
        return status;
    if (!plan.is_new_size)
        return enqueue_plain(k, launch->kernel, launch->range, plan.offset, plan.local);
    struct queue_command command = {.operation = LAUNCH_OPERATION};
    status = command_begin(k, &command, &async);
    return status ? status : enqueue(k, &command, launch, &plan);
}

/* The hot path. Most launches repeat the kernel's last range, and so skip the range checks. */
cl_int kiln_launch(kiln *k, cl_kernel kernel, const kiln_range *range,
                   const kiln_argument *arguments, size_t count)
{
    cl_int status = state_check(k);
    if (status)
        return status;
    const struct kernel_facts *known = kernel_find(k, kernel);
    if (!known || !range || k->monitors_all)
        return kiln_launch_when(k, kernel, range, arguments, count, &async);
    const struct range_history *history = known->history;
    if (!range_is_repeated(history, range))
        return launch_other_range(k, &(struct kernel_launch){known, range, arguments, count});
    status = argument_set_all(k, k->queue, k->device, known, arguments, count);
    return status ? status : enqueue_plain(k, known, range, history->offset, history->local);
}
