/* A layer that makes the real driver misbehave. OCL_TEST_FAULTS lists how, with commas between:
 *
 *   driver=TEXT, device=TEXT   report another driver version or device name
 *   stranger                   pass for a driver that Kiln has never heard of
 *   built-in                   offer built-in kernels, of which `answer` writes 42
 *   reject-create              refuse every binary in clCreateProgramWithBinary
 *   reject-build               refuse every binary in clBuildProgram
 *   broken-export              give out binaries of which only the start is right
 *   broken-export=FILE         do that once, and remove FILE
 *   before-build=COMMAND       run a shell command as a source build starts,
 *   after-build=COMMAND        or as it ends */
#include "layer.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct fault {
    bool is_set;
    char value[512];
};

static struct fault find_fault(const char *name)
{
    struct fault fault = {0};
    size_t length = strlen(name);
    for (const char *at = getenv("OCL_TEST_FAULTS"); at && !fault.is_set; at = strchr(at, ',')) {
        at += *at == ',';
        fault.is_set = strncmp(at, name, length) == 0 && strchr("=,", at[length]);
        if (fault.is_set && at[length] == '=')
            snprintf(fault.value, sizeof fault.value, "%.*s", (int)strcspn(at + length + 1, ","),
                     at + length + 1);
    }
    return fault;
}

static cl_int describe_platform(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *value, size_t *size)
{
    static const char version[] = "OpenCL 3.0 Stranger";
    if ((name == CL_PLATFORM_VERSION || name == CL_PLATFORM_VENDOR) &&
        find_fault("stranger").is_set)
        return answer_text((struct reply){room, value, size}, version);
    return real->clGetPlatformInfo(platform, name, room, value, size);
}

static cl_int describe_device(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size)
{
    static const char built_in[] = "question;answer";
    if (name == CL_DEVICE_BUILT_IN_KERNELS && find_fault("built-in").is_set)
        return answer_text((struct reply){room, value, size}, built_in);
    struct fault fault = {0};
    if (name == CL_DRIVER_VERSION || name == CL_DEVICE_NAME)
        fault = find_fault(name == CL_DRIVER_VERSION ? "driver" : "device");
    if (fault.is_set)
        return answer_text((struct reply){room, value, size}, fault.value);
    return real->clGetDeviceInfo(device, name, room, value, size);
}

static cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *status)
{
    if (!find_fault("reject-create").is_set)
        return real->clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses,
                                               status);
    for (cl_uint i = 0; statuses && i < count; i++)
        statuses[i] = CL_INVALID_BINARY;
    if (status)
        *status = CL_INVALID_BINARY;
    return NULL;
}

static cl_program create_built_in(cl_context context, cl_uint count, const cl_device_id *devices,
                                  const char *names, cl_int *status)
{
    if (!find_fault("built-in").is_set || strcmp(names, "answer") != 0)
        return real->clCreateProgramWithBuiltInKernels(context, count, devices, names, status);
    const char *source = "__kernel void answer(__global int *out) { *out = 42; }";
    cl_program program = real->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    *status = real->clBuildProgram(program, count, devices, NULL, NULL, NULL);
    return program;
}

static void run_command(const char *name)
{
    struct fault fault = find_fault(name);
    /* NOLINTNEXTLINE(cert-env33-c): running the test's command is the point. */
    if (fault.is_set && system(fault.value) != 0)
        abort();
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    size_t source_size = 0;
    real->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &source_size);
    bool has_source = source_size > 1;
    if (!has_source && find_fault("reject-build").is_set)
        return CL_BUILD_PROGRAM_FAILURE;
    if (has_source)
        run_command("before-build");
    cl_int status = real->clBuildProgram(program, count, devices, options, notify, data);
    if (has_source)
        run_command("after-build");
    return status;
}

static bool breaks_export(void)
{
    struct fault fault = find_fault("broken-export");
    return fault.is_set && (!fault.value[0] || unlink(fault.value) == 0);
}

static cl_int describe_program(cl_program program, cl_program_info name, size_t room, void *value,
                               size_t *size)
{
    cl_int status = real->clGetProgramInfo(program, name, room, value, size);
    size_t length = 0;
    if (!status && value && name == CL_PROGRAM_BINARIES && breaks_export() &&
        !real->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, NULL))
        memset(*(char **)value + length / 8, 0x7f, length - length / 8);
    return status;
}

const cl_icd_dispatch own = {
    .clGetPlatformInfo = describe_platform,
    .clGetDeviceInfo = describe_device,
    .clCreateProgramWithBinary = create_from_binary,
    .clCreateProgramWithBuiltInKernels = create_built_in,
    .clBuildProgram = build,
    .clGetProgramInfo = describe_program,
};
