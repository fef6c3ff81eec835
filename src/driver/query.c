/* OpenCL's queries for answers of unknown length. */
#include "driver/query.h"

#include "base/ascii.h"

#include <string.h>

/* The body of a query: `call` is asked for the size, and then for the answer. PoCL writes
 * nothing for an empty list of kernel names. */
#define RETURN_ANSWER(buffer, keep, call, ...)                                                     \
    size_t size = 0, start = (buffer)->size;                                                       \
    cl_int status = call(__VA_ARGS__, 0, NULL, &size);                                             \
    if (status || size == 0)                                                                       \
        return status;                                                                             \
    void *data = buffer_extend(buffer, size);                                                      \
    if (data)                                                                                      \
        memset(data, 0, size);                                                                     \
    status = data ? call(__VA_ARGS__, size, data, NULL) : CL_OUT_OF_HOST_MEMORY;                   \
    buffer_truncate(buffer, start + (status ? 0 : keep(data, size)));                              \
    return status

static size_t whole(const void *answer, size_t size)
{
    (void)answer;
    return size;
}

cl_int query_platform_text(const cl_icd_dispatch *cl, cl_platform_id platform, cl_uint name,
                           struct buffer *text)
{
    RETURN_ANSWER(text, strnlen, cl->clGetPlatformInfo, platform, name);
}

cl_int query_device_text(const cl_icd_dispatch *cl, cl_device_id device, cl_uint name,
                         struct buffer *text)
{
    RETURN_ANSWER(text, strnlen, cl->clGetDeviceInfo, device, name);
}

static cl_int query_program_text(const cl_icd_dispatch *cl, cl_program program, cl_uint name,
                                 struct buffer *text)
{
    RETURN_ANSWER(text, strnlen, cl->clGetProgramInfo, program, name);
}

cl_int query_program_array(const cl_icd_dispatch *cl, cl_program program, cl_uint name,
                           struct buffer *array)
{
    RETURN_ANSWER(array, whole, cl->clGetProgramInfo, program, name);
}

cl_int query_kernel_names(const cl_icd_dispatch *cl, cl_program program, struct buffer *text)
{
    /* Asked for the names of no kernels, NVIDIA 580 crashes and PoCL 3.1 gives a stray byte. */
    size_t count = 0;
    cl_int status =
        cl->clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
    return status || count == 0 ? status
                                : query_program_text(cl, program, CL_PROGRAM_KERNEL_NAMES, text);
}

cl_int query_build_log(const cl_icd_dispatch *cl, cl_program program, cl_device_id device,
                       struct buffer *text)
{
    RETURN_ANSWER(text, strnlen, cl->clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

cl_int query_build_options(const cl_icd_dispatch *cl, cl_program program, cl_device_id device,
                           struct buffer *text)
{
    RETURN_ANSWER(text, strnlen, cl->clGetProgramBuildInfo, program, device,
                  CL_PROGRAM_BUILD_OPTIONS);
}

cl_int query_kernel_text(const cl_icd_dispatch *cl, cl_kernel kernel, cl_uint name,
                         struct buffer *text)
{
    RETURN_ANSWER(text, strnlen, cl->clGetKernelInfo, kernel, name);
}

cl_int query_parameter_text(const cl_icd_dispatch *cl, cl_kernel kernel, cl_uint index,
                            cl_uint name, struct buffer *text)
{
    RETURN_ANSWER(text, strnlen, cl->clGetKernelArgInfo, kernel, index, name);
}

cl_program_binary_type query_binary_type(const cl_icd_dispatch *cl, cl_program program,
                                         cl_device_id device)
{
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    if (program)
        cl->clGetProgramBuildInfo(program, device, CL_PROGRAM_BINARY_TYPE, sizeof type, &type,
                                  NULL);
    return type;
}

bool query_awaits_a_link(const cl_icd_dispatch *cl, cl_program program, cl_device_id device)
{
    cl_program_binary_type type = query_binary_type(cl, program, device);
    return type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || type == CL_PROGRAM_BINARY_TYPE_LIBRARY;
}

bool query_lists(const char *list, struct bytes word)
{
    struct bytes rest = bytes_of(list);
    for (struct bytes item; bytes_split(&rest, ' ', &item);)
        if (item.size == word.size && ascii_same_start(item.data, word.data, word.size))
            return true;
    return false;
}

/* Appends the handles in a query's answer, and frees that. */
static cl_int take_devices(cl_int status, struct buffer *answer, device_ids *devices)
{
    const cl_device_id *ids = (const void *)answer->data;
    for (size_t i = 0; i < answer->size / sizeof *ids; i++)
        ARRAY_PUSH(devices, ids[i]);
    buffer_free(answer);
    return devices->failed ? CL_OUT_OF_HOST_MEMORY : status;
}

static cl_int query_context_array(const cl_icd_dispatch *cl, cl_context context, cl_uint name,
                                  struct buffer *array)
{
    RETURN_ANSWER(array, whole, cl->clGetContextInfo, context, name);
}

cl_int query_context_devices(const cl_icd_dispatch *cl, cl_context context, device_ids *devices)
{
    struct buffer answer = {0};
    return take_devices(query_context_array(cl, context, CL_CONTEXT_DEVICES, &answer), &answer,
                        devices);
}

cl_int query_program_devices(const cl_icd_dispatch *cl, cl_program program, device_ids *devices)
{
    struct buffer answer = {0};
    return take_devices(query_program_array(cl, program, CL_PROGRAM_DEVICES, &answer), &answer,
                        devices);
}
