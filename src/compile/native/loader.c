/* The system's OpenCL loader. */
#include "compile/native/loader.h"

#include "base/settings.h"
#include "driver/variables.h"
#include "os/library.h"

#include <pthread.h>
#include <string.h>

static void (*layer_stand_aside)(bool aside);

/* There is a context by now, so the loader has started its layers. */
static void find_layer(void)
{
    void *function = settings_variable("OPENCL_LAYERS")
                         ? os_loaded_symbol("libkiln-layer.so", "kiln_layer_stand_aside")
                         : NULL;
    memcpy(&layer_stand_aside, &function, sizeof function);
}

void loader_stand_aside(bool aside)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_layer);
    if (layer_stand_aside)
        layer_stand_aside(aside);
}

/* The body of a call whose result is cached here, and so must not be cached by the layer too. */
#define RETURN_WITHOUT_LAYER(type, call)                                                           \
    loader_stand_aside(true);                                                                      \
    type result = call;                                                                            \
    loader_stand_aside(false);                                                                     \
    return result

static cl_program CL_API_CALL create_with_source(cl_context context, cl_uint count,
                                                 const char **strings, const size_t *lengths,
                                                 cl_int *status)
{
    RETURN_WITHOUT_LAYER(cl_program,
                         clCreateProgramWithSource(context, count, strings, lengths, status));
}

static cl_program CL_API_CALL create_with_il(cl_context context, const void *il, size_t size,
                                             cl_int *status)
{
    RETURN_WITHOUT_LAYER(cl_program, clCreateProgramWithIL(context, il, size, status));
}

static cl_program CL_API_CALL create_with_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *sizes,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *status)
{
    RETURN_WITHOUT_LAYER(cl_program, clCreateProgramWithBinary(context, count, devices, sizes,
                                                               binaries, statuses, status));
}

typedef void CL_CALLBACK notify_function(cl_program program, void *user_data);

static cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id *devices,
                                const char *options, notify_function *notify, void *user_data)
{
    RETURN_WITHOUT_LAYER(cl_int,
                         clBuildProgram(program, count, devices, options, notify, user_data));
}

static cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id *devices,
                                  const char *options, cl_uint header_count,
                                  const cl_program *headers, const char **names,
                                  notify_function *notify, void *user_data)
{
    RETURN_WITHOUT_LAYER(cl_int, clCompileProgram(program, count, devices, options, header_count,
                                                  headers, names, notify, user_data));
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint count,
                                           const cl_device_id *devices, const char *options,
                                           cl_uint input_count, const cl_program *inputs,
                                           notify_function *notify, void *user_data, cl_int *status)
{
    RETURN_WITHOUT_LAYER(cl_program, clLinkProgram(context, count, devices, options, input_count,
                                                   inputs, notify, user_data, status));
}

const cl_icd_dispatch loader_dispatch = {
    .clGetPlatformInfo = clGetPlatformInfo,
    .clGetDeviceInfo = clGetDeviceInfo,
    .clGetContextInfo = clGetContextInfo,
    .clCreateProgramWithSource = create_with_source,
    .clCreateProgramWithBinary = create_with_binary,
    .clCreateProgramWithIL = create_with_il,
    .clSetProgramSpecializationConstant = clSetProgramSpecializationConstant,
    .clRetainProgram = clRetainProgram,
    .clReleaseProgram = clReleaseProgram,
    .clBuildProgram = build,
    .clCompileProgram = compile,
    .clLinkProgram = link_program,
    .clGetProgramInfo = clGetProgramInfo,
    .clGetProgramBuildInfo = clGetProgramBuildInfo,
    .clCreateKernel = clCreateKernel,
    .clReleaseKernel = clReleaseKernel,
    .clGetCommandQueueInfo = clGetCommandQueueInfo,
    .clGetEventProfilingInfo = clGetEventProfilingInfo,
    .clGetKernelInfo = clGetKernelInfo,
    .clGetKernelArgInfo = clGetKernelArgInfo,
    .clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo,
};

static void list_platform(cl_platform_id platform, device_ids *devices)
{
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count) || count == 0)
        return;
    if (ARRAY_RESERVE(devices, count) &&
        !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices->items + devices->count, NULL))
        devices->count += count;
}

void loader_list_devices(device_ids *devices)
{
    /* Drivers start up in these calls, and not all do so safely on two threads: PoCL 3.1 tells the
     * second that it has no device. */
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    variables_note_start();
    cl_platform_id platforms[64];
    cl_uint count = 0;
    if (clGetPlatformIDs(COUNT_OF(platforms), platforms, &count) == CL_SUCCESS)
        for (size_t i = 0; i < count && i < COUNT_OF(platforms); i++)
            list_platform(platforms[i], devices);
    pthread_mutex_unlock(&mutex);
}
