/* Checks of the queues, buffers and arrays that callers give to an algorithm. */
#include "algo/common/arguments.h"

static cl_int check_queue(const char *name, cl_command_queue queue, cl_device_id device,
                          struct error *error)
{
    cl_command_queue_properties properties = 0;
    cl_device_id found = NULL;
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof found, &found, NULL);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        error_set(error, CL_INVALID_COMMAND_QUEUE, "%s must be in order", name);
    if (found != device)
        error_set(error, CL_INVALID_COMMAND_QUEUE,
                  "%s is on another device than this was created for", name);
    return error->code;
}

cl_int algo_check_queue(const kiln *k, cl_device_id device, struct error *error)
{
    return check_queue("the active queue", kiln_queue(k), device, error);
}

cl_int algo_check_given_queue(cl_command_queue queue, cl_device_id device, struct error *error)
{
    return check_queue("the queue", queue, device, error);
}

static bool holds(kiln_type held, kiln_type wanted)
{
    held = kiln_type_scalar(held);
    return held == KILN_UNTYPED || held == wanted || (wanted == KILN_UINT && held == KILN_INT);
}

cl_int algo_describe_buffer(const kiln *k, const char *name, cl_mem buffer, kiln_buffer_info *info,
                            struct error *error)
{
    cl_context context = kiln_context(k);
    *info = (kiln_buffer_info){.struct_size = sizeof *info};
    if (kiln_buffer_describe(k, buffer, info))
        return error->code;
    if (buffer)
        clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    if (context != kiln_context(k))
        return error_set(error, CL_INVALID_CONTEXT, "%s belongs to another context", name);
    return error_set(error, CL_INVALID_MEM_OBJECT, "%s is no buffer", name);
}

struct placement algo_locate(const kiln_buffer_info *info)
{
    void *host = NULL;
    if (info->flags & CL_MEM_USE_HOST_PTR)
        clGetMemObjectInfo(info->storage, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
    return (struct placement){host ? NULL : info->storage, (uintptr_t)host + info->offset};
}

bool algo_overlap(const kiln *k, cl_mem a, size_t a_size, cl_mem b, size_t b_size)
{
    kiln_buffer_info a_info = {.struct_size = sizeof a_info}, b_info = a_info;
    if (!a_size || !b_size || !kiln_buffer_describe(k, a, &a_info) ||
        !kiln_buffer_describe(k, b, &b_info))
        return false;
    struct placement first = algo_locate(&a_info), second = algo_locate(&b_info);
    return first.storage == second.storage && first.start < second.start + b_size &&
           second.start < first.start + a_size;
}

cl_int algo_check_buffer(const kiln *k, const char *name, cl_mem buffer, kiln_type type,
                         size_t count, struct error *error)
{
    kiln_buffer_info info;
    if (algo_describe_buffer(k, name, buffer, &info, error))
        return error->code;
    if (!holds(info.type, type))
        error_set(error, CL_INVALID_VALUE, "%s holds %s, not %s", name, kiln_type_name(info.type),
                  kiln_type_name(type));
    else if (info.size / kiln_type_size(type) < count)
        error_set(error, CL_INVALID_VALUE, "%s has %zu elements, but %zu are needed", name,
                  info.size / kiln_type_size(type), count);
    return error->code;
}

cl_int algo_check_host(const kiln *k, const char *name, const void *host, struct error *error)
{
    if (host && kiln_buffer_type(k, (cl_mem)host) != KILN_UNTYPED)
        error_set(error, CL_INVALID_VALUE, "%s is a buffer, but is given as host memory", name);
    return error->code;
}

cl_int algo_take_input(const char *name, kiln_input array, kiln_type type, const void **host,
                       struct error *error)
{
    if (!array.elements)
        return error->code;
    kiln_type given = kiln_type_scalar(array.type);
    bool is_bytes = array.type == KILN_UNTYPED || given == KILN_CHAR || given == KILN_UCHAR;
    if (*host)
        error_set(error, CL_INVALID_VALUE, "give either %s or %s_array, not both", name, name);
    else if (given != type && !is_bytes)
        error_set(error, CL_INVALID_VALUE, "%s_array points to %s, but the type is %s", name,
                  kiln_type_name(array.type), kiln_type_name(type));
    *host = array.elements;
    return error->code;
}

cl_int algo_take_output(const char *name, kiln_output array, kiln_type type, void **host,
                        struct error *error)
{
    const void *bare = *host;
    if (array.elements)
        *host = array.elements;
    return algo_take_input(name, kiln_input_of(array.type, array.elements), type, &bare, error);
}

bool algo_is_aligned(cl_mem buffer, size_t bytes)
{
    void *storage = NULL;
    clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof storage, &storage, NULL);
    return (uintptr_t)storage % bytes == 0;
}
