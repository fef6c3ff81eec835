/* OpenCL without Kiln, for the baselines. */
#include "plain.h"

#include <stdio.h>
#include <stdlib.h>

cl_device_id plain_device(void)
{
    const char *setting = getenv("KILN_DEVICE");
    if (!setting)
        fail("KILN_DEVICE must hold a device's index");
    long index = parse_number(setting);

    cl_platform_id platforms[16];
    cl_uint platform_count;
    check(clGetPlatformIDs(COUNT_OF(platforms), platforms, &platform_count), "clGetPlatformIDs");
    for (size_t i = 0; i < platform_count && i < COUNT_OF(platforms); i++) {
        cl_device_id devices[64];
        cl_uint count;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, COUNT_OF(devices), devices, &count))
            continue;
        for (size_t j = 0; j < count && j < COUNT_OF(devices); j++)
            if (index-- == 0)
                return devices[j];
    }
    fail("there is no device %s", setting);
}

cl_context plain_context(cl_device_id device)
{
    cl_int code;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code, "clCreateContext");
    return context;
}

cl_command_queue plain_queue(cl_context context, cl_device_id device)
{
    cl_int code;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    check(code, "clCreateCommandQueue");
    return queue;
}

plain plain_open(void)
{
    plain opencl = {.device = plain_device()};
    opencl.context = plain_context(opencl.device);
    opencl.queue = plain_queue(opencl.context, opencl.device);
    return opencl;
}

void plain_close(const plain *opencl)
{
    check(clFinish(opencl->queue), "clFinish");
    clReleaseCommandQueue(opencl->queue);
    clReleaseContext(opencl->context);
}

cl_program plain_try_source(const plain *opencl, const char **texts, cl_uint count,
                            const char *options)
{
    cl_int code;
    cl_program program = clCreateProgramWithSource(opencl->context, count, texts, NULL, &code);
    check(code, "clCreateProgramWithSource");
    code = clBuildProgram(program, 1, &opencl->device, options, NULL, NULL);
    if (code == CL_SUCCESS)
        return program;

    static char log[1 << 20];
    clGetProgramBuildInfo(program, opencl->device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fprintf(stderr, "clBuildProgram gave %d\n%s\n", code, log);
    clReleaseProgram(program);
    return NULL;
}

cl_program plain_build_source(const plain *opencl, const char *source)
{
    cl_program program = plain_try_source(opencl, &source, 1, NULL);
    if (!program)
        exit(EXIT_FAILURE);
    return program;
}

cl_program plain_build_binary(const plain *opencl, file_bytes binary)
{
    cl_int code;
    const unsigned char *data = (const unsigned char *)binary.data;
    cl_program program = clCreateProgramWithBinary(opencl->context, 1, &opencl->device,
                                                   &binary.size, &data, NULL, &code);
    check(code, "clCreateProgramWithBinary");
    check(clBuildProgram(program, 1, &opencl->device, NULL, NULL, NULL), "clBuildProgram");
    return program;
}

file_bytes plain_export(cl_program program)
{
    file_bytes binary;
    check(
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof binary.size, &binary.size, NULL),
        "CL_PROGRAM_BINARY_SIZES");
    binary.data = allocate_zeros(binary.size + 1, 1);
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.data, &binary.data, NULL),
          "CL_PROGRAM_BINARIES");
    return binary;
}

cl_kernel plain_kernel(cl_program program, const char *name)
{
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    check(code, "clCreateKernel");
    return kernel;
}

cl_mem plain_buffer(const plain *opencl, const void *data, size_t size)
{
    cl_int code;
    cl_mem buffer = clCreateBuffer(opencl->context, CL_MEM_READ_WRITE, size, NULL, &code);
    check(code, "clCreateBuffer");
    check(clEnqueueWriteBuffer(opencl->queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL),
          "clEnqueueWriteBuffer");
    return buffer;
}

void plain_read(const plain *opencl, cl_mem buffer, void *data, size_t size)
{
    check(clEnqueueReadBuffer(opencl->queue, buffer, CL_TRUE, 0, size, data, 0, NULL, NULL),
          "clEnqueueReadBuffer");
}
