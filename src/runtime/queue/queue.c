/* Creates, activates, waits for and closes a kiln's queues. */
#include "runtime/queue/queue.h"

#include "base/sized.h"
#include "runtime/context.h"
#include "runtime/device/device.h"
#include "runtime/device/partition.h"
#include "runtime/owned.h"
#include "runtime/queue/event.h"
#include "runtime/queue/monitor.h"
#include "runtime/queue/timeline.h"
#include "trace/trace.h"

#include <stdlib.h>

struct queue {
    struct owned owned;
    struct queue *prev, *next;
};

static cl_command_queue handle_of(const struct queue *queue)
{
    return (cl_command_queue)queue->owned.handle;
}

static void activate_first(kiln *k)
{
    k->queue = k->first_queue;
    k->device = k->devices[0];
}

static void destroy_queue(kiln *k, struct owned *owned)
{
    struct queue *queue = (struct queue *)owned;
    if (k->queue == owned->handle)
        activate_first(k);
    DL_DELETE(k->queues, queue);
    timeline_forget(k, handle_of(queue));
    clReleaseCommandQueue(handle_of(queue));
    free(queue);
}

static void retire_queue(kiln *k, struct owned *owned)
{
    if (k->queue == owned->handle)
        activate_first(k);
    /* If commands await events, the queue is kept until the next kiln_wait(). Waiting now could
     * deadlock on a user event that this thread has yet to complete. */
    monitor_collect(k, MONITOR_POLL);
    if (k->monitor.awaiting_count)
        return;
    monitor_finish_queue(k, (cl_command_queue)owned->handle);
    monitor_collect(k, MONITOR_POLL);
    owned_destroy(k, owned);
}

static const struct owned_kind queue_kind = {.destroy = destroy_queue,
                                             .on_last_release = retire_queue};

/* Takes over one reference. */
static cl_int own(kiln *k, const char *operation, cl_command_queue handle)
{
    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        clReleaseCommandQueue(handle);
        return state_out_of_memory(k, operation);
    }
    queue->owned = (struct owned){.handle = handle, .kind = &queue_kind};
    DL_APPEND(k->queues, queue);
    return owned_add(k, operation, &queue->owned);
}

static cl_command_queue create(const kiln *k, const kiln_queue_options *options,
                               struct error *error)
{
    const kiln_device_info *device =
        options->device ? device_find(k->context->devices, options->device) : k->device;
    if (!device) {
        error_set(error, CL_INVALID_DEVICE, "the device is not one of the context's");
        return NULL;
    }
    cl_command_queue_properties properties = 0, offered = 0;
    if (options->profiling || monitor_needs_timing(k))
        properties |= CL_QUEUE_PROFILING_ENABLE;
    if (options->out_of_order) {
        properties |= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        clGetDeviceInfo(device->id, CL_DEVICE_QUEUE_PROPERTIES, sizeof offered, &offered, NULL);
        if (!(offered & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
            error_set(error, CL_INVALID_QUEUE_PROPERTIES, "%s has no out-of-order queues",
                      device->name);
            return NULL;
        }
    }
    cl_int status = CL_SUCCESS;
    cl_command_queue queue =
        clCreateCommandQueue(k->context->handle, device->id, properties, &status);
    if (!error_check(error, status, "clCreateCommandQueue"))
        timeline_claim(k, queue);
    return queue;
}

cl_int queue_open_first(kiln *k, cl_command_queue adopted, struct error *error)
{
    /* An empty append, so that a bad path fails now and not in the middle of the work. */
    if (k->settings.trace[0] && trace_append(k->settings.trace, &k->timeline.events, error))
        return error->code;
    if (!adopted) {
        k->first_queue = create(k, KILN_QUEUE_OPTIONS(.device = k->devices[0]->id), error);
    } else if (!error_check(error, clRetainCommandQueue(adopted), "clRetainCommandQueue")) {
        k->first_queue = adopted;
        timeline_claim(k, adopted);
    }
    activate_first(k);
    monitor_update(k);
    return error->code;
}

const kiln_device_info *queue_device(const struct context *context, cl_command_queue queue)
{
    cl_context handle = NULL;
    cl_device_id id = NULL;
    if (clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof handle, &handle, NULL) ||
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof id, &id, NULL) ||
        handle != context->handle)
        return NULL;
    const kiln_device_info *device = device_find(context->devices, id);
    return device ? device : device_find(context->devices, partition_root(id));
}

const kiln_device_info *queue_check(kiln *k, const char *operation, cl_command_queue queue)
{
    const kiln_device_info *device = queue_device(k->context, queue);
    if (!device)
        state_fail(k, operation, CL_INVALID_COMMAND_QUEUE,
                   "the queue does not belong to this kiln's context");
    else
        timeline_claim(k, queue);
    return device;
}

cl_command_queue kiln_queue_create(kiln *k, const kiln_queue_options *options)
{
    if (state_check(k))
        return NULL;
    struct error error = {0};
    kiln_queue_options own_options;
    cl_command_queue queue = NULL;
    if (!sized_read(&own_options, sizeof own_options, options,
                    SIZE_THROUGH(kiln_queue_options, profiling), &error))
        queue = create(k, &own_options, &error);
    return state_report(k, __func__, &error) || own(k, __func__, queue) ? NULL : queue;
}

cl_command_queue kiln_queue_activate(kiln *k, cl_command_queue queue)
{
    if (state_is_unusable(k))
        return NULL;
    cl_command_queue previous = k->queue;
    if (!queue || queue == k->first_queue) {
        activate_first(k);
        return previous;
    }
    const kiln_device_info *device = queue_check(k, __func__, queue);
    if (!device)
        return NULL;
    struct owned *known = owned_find(k, queue, &queue_kind);
    if (known && known->holds == 0)
        known->holds = 1;
    if (!known &&
        (state_check_call(k, __func__, clRetainCommandQueue(queue), "clRetainCommandQueue") ||
         own(k, __func__, queue)))
        return NULL;
    k->queue = queue;
    k->device = device;
    return previous;
}

static cl_int finish_all(const kiln *k)
{
    /* All are flushed first, so that they work side by side. */
    for (const struct queue *queue = k->queues; queue; queue = queue->next)
        clFlush(handle_of(queue));
    cl_int status = monitor_finish_queue(k, k->first_queue);
    for (const struct queue *queue = k->queues; queue; queue = queue->next) {
        cl_int finished = monitor_finish_queue(k, handle_of(queue));
        status = status ? status : finished;
    }
    return status;
}

cl_int queue_wait_all(kiln *k, const char *operation)
{
    cl_int finished = finish_all(k);
    /* A command's own failure says more than the result of clFinish, in which NVIDIA repeats it. */
    cl_int status = monitor_end_blocking_call(k, MONITOR_WAIT, CL_SUCCESS);
    if (k->monitor.has_seen_failure)
        finished = CL_SUCCESS;
    k->monitor.has_seen_failure = false;
    struct queue *queue, *next;
    DL_FOREACH_SAFE (k->queues, queue, next)
        if (queue->owned.holds == 0)
            owned_destroy(k, &queue->owned);
    return status ? status : state_check_call(k, operation, finished, "clFinish");
}

cl_int kiln_wait(kiln *k)
{
    if (state_is_unusable(k))
        return state_skipped(k);
    queue_wait_all(k, __func__);
    return kiln_status(k);
}

cl_int kiln_flush(kiln *k)
{
    cl_int status = state_check(k);
    if (status)
        return status;
    status = clFlush(k->first_queue);
    for (const struct queue *queue = k->queues; queue && !status; queue = queue->next)
        status = clFlush(handle_of(queue));
    return state_check_call(k, __func__, status, "clFlush");
}

void queue_drain(kiln *k)
{
    if (!k->first_queue)
        return;
    event_abandon_all(k);
    finish_all(k);
    monitor_collect(k, MONITOR_CLOSE);
}

void queue_close(kiln *k)
{
    ARRAY_FREE(&k->wait_list);
    monitor_free(k);
    profile_free(k);
    timeline_forget(k, NULL);
    if (k->first_queue)
        clReleaseCommandQueue(k->first_queue);
}
