/* What surrounds every clEnqueue call. */
#include "runtime/queue/command.h"

#include "base/sized.h"
#include "runtime/context.h"
#include "runtime/device.h"
#include "runtime/owned.h"

#include <stdlib.h>

static void destroy_event(kiln *k, struct owned *owned)
{
    (void)k;
    clReleaseEvent((cl_event)owned->handle);
    free(owned);
}

static const struct owned_kind event_kind = {.destroy = destroy_event};

static cl_int read_when(kiln *k, struct command *command, const kiln_when *given)
{
    kiln_when when;
    struct error error = {0};
    if (sized_read(&when, sizeof when, given, SIZE_THROUGH(kiln_when, queue), &error))
        return state_report(k, command->operation, &error);
    command->is_async = when.async;
    command->after_count = (cl_uint)when.after_count;
    command->after = when.after_count ? when.after : NULL;
    if ((command->callers_event = when.event))
        *when.event = NULL;
    if (when.queue && when.queue != k->queue) {
        cl_device_id device = NULL;
        clGetCommandQueueInfo(when.queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
        command->queue = when.queue;
        if (!(command->device = device_find(k->context->devices, device)))
            return state_fail(k, command->operation, CL_INVALID_COMMAND_QUEUE,
                              "the queue is not on one of the context's devices");
    }
    return CL_SUCCESS;
}

cl_int command_begin(kiln *k, struct command *command, const kiln_when *when)
{
    cl_int status = state_check(k);
    if (status)
        return status;
    command->queue = k->queue;
    command->device = k->device;
    if (when && (status = read_when(k, command, when)))
        return status;
    command->block = command->can_block && !command->is_async && !command->after_count;
    bool needs_event = command->callers_event || (!command->is_async && !command->block);
    command->event_slot = needs_event ? &command->event : NULL;
    return CL_SUCCESS;
}

cl_int command_end(kiln *k, struct command *command, cl_int status, const char *function)
{
    if (state_check_call(k, command->operation, status, function) || !command->event)
        return status;
    if (!command->is_async)
        status = state_check_call(k, command->operation, clWaitForEvents(1, &command->event),
                                  "clWaitForEvents");
    struct owned *owned = !status && command->callers_event ? calloc(1, sizeof *owned) : NULL;
    if (!owned) {
        clReleaseEvent(command->event);
        return status || !command->callers_event ? status
                                                 : state_out_of_memory(k, command->operation);
    }
    *owned = (struct owned){.handle = command->event, .kind = &event_kind};
    if (!(status = owned_add(k, command->operation, owned)))
        *command->callers_event = command->event;
    return status;
}

cl_int command_end_empty(kiln *k, struct command *command)
{
    if (!command->after_count && !command->callers_event)
        return CL_SUCCESS;
    command->event_slot = &command->event;
    return command_end(k, command,
                       clEnqueueMarkerWithWaitList(command->queue, COMMAND_EVENTS(command)),
                       "clEnqueueMarkerWithWaitList");
}
