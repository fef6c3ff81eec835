/* The system's OpenCL loader. */
#include "compile/loader.h"

#include <pthread.h>

const cl_icd_dispatch loader_dispatch = {
    .clGetPlatformInfo = clGetPlatformInfo,
    .clGetDeviceInfo = clGetDeviceInfo,
    .clCreateProgramWithSource = clCreateProgramWithSource,
    .clCreateProgramWithBinary = clCreateProgramWithBinary,
    .clCreateProgramWithIL = clCreateProgramWithIL,
    .clSetProgramSpecializationConstant = clSetProgramSpecializationConstant,
    .clRetainProgram = clRetainProgram,
    .clReleaseProgram = clReleaseProgram,
    .clBuildProgram = clBuildProgram,
    .clCompileProgram = clCompileProgram,
    .clLinkProgram = clLinkProgram,
    .clGetProgramInfo = clGetProgramInfo,
    .clGetProgramBuildInfo = clGetProgramBuildInfo,
    .clCreateKernel = clCreateKernel,
    .clCreateKernelsInProgram = clCreateKernelsInProgram,
    .clReleaseKernel = clReleaseKernel,
    .clGetKernelInfo = clGetKernelInfo,
    .clGetKernelArgInfo = clGetKernelArgInfo,
    .clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo,
};

static void list_platform(cl_platform_id platform, struct buffer *devices)
{
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count) || count == 0)
        return;
    size_t before = devices->size;
    cl_device_id *room = buffer_extend(devices, count * sizeof *room);
    if (room && clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, room, NULL))
        buffer_truncate(devices, before);
}

void loader_list_devices(struct buffer *devices)
{
    /* Drivers start up in these calls, and not all do so safely on two threads: PoCL 3.1 tells the
     * second that it has no device. */
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    cl_platform_id platforms[64];
    cl_uint count = 0;
    if (clGetPlatformIDs(COUNT_OF(platforms), platforms, &count) == CL_SUCCESS)
        for (size_t i = 0; i < count && i < COUNT_OF(platforms); i++)
            list_platform(platforms[i], devices);
    pthread_mutex_unlock(&mutex);
}
