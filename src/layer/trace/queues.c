/* Wraps the queue functions, to turn profiling on and to hide that from the application. */
#include "layer/layer.h"
#include "layer/reply.h"
#include "layer/trace/parts.h"
#include "layer/trace/recorder.h"

#include <string.h>

#define EXTENSION_NAME "clCreateCommandQueueWithPropertiesKHR"
#define PROFILING ((cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE)

typedef cl_command_queue CL_API_CALL create_function(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *list,
                                                     cl_int *status);

/* What the table had before, since another part of the layer may wrap it too. */
static void *(CL_API_CALL *find_extension)(cl_platform_id platform, const char *name);

/* Records a queue whose profiling the layer turned on. If memory runs out, the profiling could not
 * be hidden, so the queue is released and the result is NULL. */
static cl_command_queue keep_changed(cl_command_queue queue, struct queue_facts *facts)
{
    facts->is_traced = facts->hides_profiling = true;
    if (!queue || recorder_add_queue(queue, facts))
        return queue;
    next.clReleaseCommandQueue(queue);
    return NULL;
}

static cl_command_queue keep_unchanged(cl_command_queue queue)
{
    if (!queue)
        return NULL;
    cl_command_queue_properties properties = 0;
    next.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    recorder_add_queue(queue, &(struct queue_facts){.is_traced = properties & PROFILING});
    return queue;
}

/* If the queue cannot be made with profiling, the original request is made, so that any error is
 * the one that the application would have got. */
static cl_command_queue CL_API_CALL create(cl_context context, cl_device_id device,
                                           cl_command_queue_properties properties, cl_int *status)
{
    cl_command_queue queue = NULL;
    if (!(properties & PROFILING))
        queue =
            keep_changed(next.clCreateCommandQueue(context, device, properties | PROFILING, status),
                         &(struct queue_facts){0});
    return queue ? queue
                 : keep_unchanged(next.clCreateCommandQueue(context, device, properties, status));
}

/* Copies the list to `facts`, and with profiling to `changed`, which is all zeros. Returns false
 * for a list that is to stay as it is. */
static bool add_profiling(const cl_queue_properties *list, struct queue_facts *facts,
                          cl_queue_properties changed[QUEUE_LIST_CAPACITY + 2])
{
    size_t count = 0;
    cl_queue_properties *flags = NULL;
    for (; list && list[count]; count += 2) {
        if (count + 2 >= QUEUE_LIST_CAPACITY)
            return false;
        changed[count] = facts->list[count] = list[count];
        changed[count + 1] = facts->list[count + 1] = list[count + 1];
        if (list[count] == CL_QUEUE_PROPERTIES)
            flags = &changed[count + 1];
    }
    facts->has_other_list = true;
    facts->list_count = list ? count + 1 : 0;
    if (!flags) {
        changed[count] = CL_QUEUE_PROPERTIES;
        flags = &changed[count + 1];
    }
    if (*flags & (PROFILING | CL_QUEUE_ON_DEVICE))
        return false;
    *flags |= PROFILING;
    return true;
}

static cl_command_queue create_by(create_function *function, cl_context context,
                                  cl_device_id device, const cl_queue_properties *list,
                                  cl_int *status)
{
    struct queue_facts facts = {0};
    cl_queue_properties changed[QUEUE_LIST_CAPACITY + 2] = {0};
    cl_command_queue queue = NULL;
    if (add_profiling(list, &facts, changed))
        queue = keep_changed(function(context, device, changed, status), &facts);
    return queue ? queue : keep_unchanged(function(context, device, list, status));
}

static cl_command_queue CL_API_CALL create_with_list(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *list,
                                                     cl_int *status)
{
    return create_by(next.clCreateCommandQueueWithProperties, context, device, list, status);
}

/* ISO C has no cast between the two kinds of pointer. */
union creator {
    void *address;
    create_function *function;
};

static cl_command_queue CL_API_CALL create_by_extension(cl_context context, cl_device_id device,
                                                        const cl_queue_properties *list,
                                                        cl_int *status)
{
    cl_platform_id platform = NULL;
    union creator creator = {NULL};
    if (!next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL))
        creator.address = find_extension(platform, EXTENSION_NAME);
    if (creator.address)
        return create_by(creator.function, context, device, list, status);
    if (status)
        *status = CL_INVALID_DEVICE;
    return NULL;
}

static void *CL_API_CALL get_extension(cl_platform_id platform, const char *name)
{
    union creator creator = {find_extension(platform, name)};
    if (creator.address && strcmp(name, EXTENSION_NAME) == 0)
        creator.function = create_by_extension;
    return creator.address;
}

static cl_int CL_API_CALL get_info(cl_command_queue queue, cl_command_queue_info name,
                                   size_t capacity, void *value, size_t *size)
{
    struct queue_facts facts = recorder_queue(queue);
    /* libkiln takes over the tracing of a queue by querying it while the layer stands aside. A
     * queue with hidden profiling stays here, since libkiln cannot time it. */
    if (layer_stands_aside() && !facts.hides_profiling)
        recorder_stop_tracing(queue);
    /* Events count as references on PoCL. */
    if (name == CL_QUEUE_REFERENCE_COUNT)
        recorder_flush();
    if (name == CL_QUEUE_PROPERTIES_ARRAY && facts.has_other_list) {
        size_t ignored;
        cl_int status = next.clGetCommandQueueInfo(queue, name, 0, NULL, &ignored);
        return status ? status
                      : reply_with((struct reply){capacity, value, size}, facts.list,
                                   facts.list_count * sizeof *facts.list);
    }
    cl_int status = next.clGetCommandQueueInfo(queue, name, capacity, value, size);
    if (!status && value && name == CL_QUEUE_PROPERTIES && facts.hides_profiling) {
        cl_command_queue_properties properties;
        memcpy(&properties, value, sizeof properties);
        properties &= ~PROFILING;
        memcpy(value, &properties, sizeof properties);
    }
    return status;
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    cl_int status = next.clFinish(queue);
    recorder_flush();
    return status;
}

static cl_int CL_API_CALL release(cl_command_queue queue)
{
    recorder_flush();
    return next.clReleaseCommandQueue(queue);
}

void trace_wrap_queues(cl_icd_dispatch *table)
{
    find_extension = table->clGetExtensionFunctionAddressForPlatform;
    table->clGetExtensionFunctionAddressForPlatform = get_extension;
    table->clCreateCommandQueue = create;
    table->clCreateCommandQueueWithProperties = create_with_list;
    table->clGetCommandQueueInfo = get_info;
    table->clFinish = finish;
    table->clReleaseCommandQueue = release;
}
