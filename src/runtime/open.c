/* Opening and closing a kiln. */
#include "runtime/open.h"

#include "compile/finish/handoff.h"
#include "runtime/context.h"
#include "runtime/device/device.h"
#include "runtime/device/partition.h"
#include "runtime/device/selector.h"
#include "runtime/kernel/overlap.h"
#include "runtime/memory/pool.h"
#include "runtime/owned.h"
#include "runtime/queue/monitor.h"
#include "runtime/queue/queue.h"

#include <stdlib.h>

#define DEFAULT_KERNEL_LIMIT 256

/* Reads the options. An adopted queue decides the context and the device, in which case
 * own->devices points to `device`. */
static cl_int read_options(kiln_options *own, const kiln_options *given, cl_device_id *device,
                           struct error *error)
{
    if (settings_read_options(own, given, error) || fork_check(error))
        return error->code;
    if (partition_is_asked(own) && (own->context || own->queue))
        return error_set(error, CL_INVALID_VALUE, "an adopted context or queue cannot be split");
    if (!own->queue)
        return CL_SUCCESS;
    cl_context context = NULL;
    cl_int status =
        clGetCommandQueueInfo(own->queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    if (!status)
        status = clGetCommandQueueInfo(own->queue, CL_QUEUE_DEVICE, sizeof *device, device, NULL);
    if (error_check(error, status, "clGetCommandQueueInfo"))
        return status;
    if (own->context && own->context != context)
        return error_set(error, CL_INVALID_CONTEXT, "the queue belongs to another context");
    own->context = context;
    own->devices = device;
    own->device_count = 1;
    return CL_SUCCESS;
}

/* Appends the cl_device_id values that the options ask for, best first. */
static cl_int select_devices(const kiln_options *options, device_ids *ids, struct error *error)
{
    if (options->devices && options->device_count && !options->context) {
        for (size_t i = 0; i < options->device_count; i++)
            ARRAY_PUSH(ids, options->devices[i]);
    } else {
        const kiln_device_info *const *all = device_list(options->context, error);
        const kiln_device_info **chosen = all ? selector_choose(all, options, error) : NULL;
        for (size_t i = 0; chosen && chosen[i]; i++)
            ARRAY_PUSH(ids, chosen[i]->id);
        free(chosen);
        kiln_devices_free(all);
    }
    if (ids->count && !error->code && partition_is_asked(options))
        return partition_split(options, ids, error);
    return ids->count && !ids->failed ? error->code : error_out_of_memory(error);
}

static cl_context create_context(const device_ids *ids, struct error *error)
{
    const cl_device_id *devices = ids->items;
    cl_platform_id platform = NULL;
    cl_int status = clGetDeviceInfo(*devices, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    if (error_check(error, status, "clGetDeviceInfo"))
        return NULL;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_context context =
        clCreateContext(properties, (cl_uint)ids->count, devices, NULL, NULL, &status);
    error_check(error, status, "clCreateContext");
    return context;
}

/* `listed` is as for context_use(). */
static void join_context(kiln *k, kiln_options options, const device_ids *listed,
                         struct error *error)
{
    if (!(k->context = context_use(options.context, listed, error)))
        return;
    const kiln_device_info *of_queue =
        options.queue ? queue_device(k->context, options.queue) : NULL;
    if (of_queue)
        options.devices = &of_queue->id;
    if (!(k->devices = selector_choose(k->context->devices, &options, error)))
        return;
    k->device_count = device_count(k->devices);
    const struct driver *driver = k->context->targets[k->devices[0]->index].driver;
    k->launches.is_needed = driver->compiles_at_launch;
    k->launches.keeps_statuses = driver->links_in_a_child;
    k->kernel_limit = options.kernel_limit ? options.kernel_limit : DEFAULT_KERNEL_LIMIT;
    if (options.program_limit)
        live_cache_set_limit(&k->context->programs, options.program_limit);
    queue_open_first(k, options.queue, error);
}

static void add_once(device_ids *ids, cl_device_id id)
{
    for (size_t i = 0; i < ids->count; i++)
        if (ids->items[i] == id)
            return;
    ARRAY_PUSH(ids, id);
}

/* Adds the root device of each sub-device, because programs are built for the root. */
static bool list_with_roots(const device_ids *ids, device_ids *all, struct error *error)
{
    for (size_t i = 0; i < ids->count; i++) {
        add_once(all, partition_root(ids->items[i]));
        add_once(all, ids->items[i]);
    }
    if (all->count && !all->failed)
        return true;
    error_out_of_memory(error);
    return false;
}

static void open_new_context(kiln *k, kiln_options options, struct error *error)
{
    device_ids ids = {0}, all = {0};
    if (!select_devices(&options, &ids, error) && list_with_roots(&ids, &all, error) &&
        (options.context = create_context(&all, error))) {
        options.devices = ids.items;
        options.device_count = ids.count;
        join_context(k, options, &all, error);
        clReleaseContext(options.context);
    }
    ARRAY_FREE(&ids);
    ARRAY_FREE(&all);
}

static void destroy(kiln *k)
{
    queue_drain(k);
    overlap_forget(k);
    owned_destroy_all(k);
    pool_close(k);
    queue_close(k);
    if (k->context)
        context_leave(k->context);
    handoff_await_released(&k->settings);
    attachments_destroy(k->attachments);
    free(k->devices);
    buffer_free(&k->lookup_key);
    error_clear(&k->error);
    free(k);
}

static kiln *unless_failed(kiln *k, struct error *error)
{
    if (k && !error->code)
        return k;
    if (k)
        destroy(k);
    else
        error_out_of_memory(error);
    return NULL;
}

kiln *open_kiln(const kiln_options *options, struct error *error)
{
    kiln_options own;
    cl_device_id device = NULL;
    kiln *k = fork_check(error) ? NULL : calloc(1, sizeof *k);
    if (k && !read_options(&own, options, &device, error) &&
        !settings_resolve(&k->settings, options, error)) {
        if (own.context)
            join_context(k, own, NULL, error);
        else
            open_new_context(k, own, error);
    }
    return unless_failed(k, error);
}

kiln *kiln_open(const kiln_options *options)
{
    struct error error = {0};
    kiln *k = open_kiln(options, &error);
    state_report(NULL, __func__, &error);
    return k;
}

static kiln *open_sibling(kiln *k)
{
    struct error error = {0};
    kiln *sibling = calloc(1, sizeof *sibling);
    if (sibling) {
        cl_device_id ids[MOST_TARGETS];
        for (size_t i = 0; i < k->device_count; i++)
            ids[i] = k->devices[i]->id;
        sibling->settings = k->settings;
        join_context(sibling,
                     *KILN_OPTIONS(.context = k->context->handle, .devices = ids,
                                   .device_count = k->device_count,
                                   .kernel_limit = k->kernel_limit),
                     NULL, &error);
    }
    sibling = unless_failed(sibling, &error);
    state_report(k, "kiln_sibling", &error);
    return sibling;
}

kiln *kiln_sibling(kiln *k)
{
    kiln *sibling = state_check(k) ? NULL : open_sibling(k);
    /* The error is set on the thread too, since kiln_error(NULL) looks there. */
    if (k && !sibling)
        state_fail(NULL, __func__, kiln_status(k), "the kiln has failed:\n%s", kiln_error(k));
    return sibling;
}

kiln *kiln_trial_sibling(kiln *k)
{
    kiln *sibling = kiln_sibling(k);
    if (!sibling)
        return NULL;
    if (settings_allow_writing(&k->settings))
        sibling->settings.cache =
            k->settings.cache == KILN_CACHE_ON ? KILN_CACHE_READONLY : KILN_CACHE_OFF;
    /* Trials are timed, and bounds checking would distort the times. */
    sibling->settings.checks_bounds = false;
    monitor_update(sibling);
    if (sibling->device != k->device)
        kiln_queue_activate(
            sibling, kiln_queue_create(sibling, KILN_QUEUE_OPTIONS(.device = kiln_device(k))));
    if (!kiln_fail(k, __func__, kiln_status(sibling), kiln_error(sibling)))
        return sibling;
    kiln_close(sibling);
    return NULL;
}

void kiln_close(kiln *k)
{
    if (!state_is_unusable(k))
        destroy(k);
}

cl_device_id kiln_device_select(const kiln_options *options)
{
    struct error error = {0};
    device_ids ids = {0};
    kiln_options own;
    cl_device_id of_queue = NULL, device = NULL;
    if (!read_options(&own, options, &of_queue, &error) && !select_devices(&own, &ids, &error) &&
        ids.count)
        device = ids.items[0];
    ARRAY_FREE(&ids);
    state_report(NULL, __func__, &error);
    return device;
}

cl_context kiln_context(const kiln *k)
{
    return k ? k->context->handle : NULL;
}

cl_command_queue kiln_queue(const kiln *k)
{
    return k ? k->queue : NULL;
}

cl_device_id kiln_device(const kiln *k)
{
    return k ? k->device->id : NULL;
}

const kiln_device_info *const *kiln_device_list(const kiln *k)
{
    static const kiln_device_info *const none[] = {NULL};
    return k ? k->devices : none;
}

size_t kiln_device_count(const kiln *k)
{
    return k ? k->device_count : 0;
}

const char *kiln_version(void)
{
    return KILN_VERSION;
}

const kiln_device_info *kiln_device_describe(const kiln *k)
{
    return k ? k->device : NULL;
}
