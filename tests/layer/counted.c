/* Programs and kernels that do nothing but get counted. */
#include "layer/counted.h"

#include <stdlib.h>
#include <string.h>

struct _cl_program {
    cl_uint references;
    cl_context context;
};

struct _cl_kernel {
    cl_program program;
};

long counted_objects;

#define ANSWER(object) answer(&(object), sizeof(object), value, size)

static cl_int answer(const void *data, size_t length, void *value, size_t *size)
{
    if (value)
        memcpy(value, data, length);
    if (size)
        *size = length;
    return CL_SUCCESS;
}

static void *count_new(size_t size, cl_int *status)
{
    void *object = malloc(size);
    if (!object)
        abort();
    if (status)
        *status = CL_SUCCESS;
    counted_objects++;
    return object;
}

static cl_program new_program(cl_context context, cl_int *status)
{
    cl_program program = count_new(sizeof *program, status);
    *program = (struct _cl_program){1, context};
    return program;
}

static cl_program from_source(cl_context context, cl_uint count, const char **strings,
                              const size_t *lengths, cl_int *status)
{
    (void)count, (void)strings, (void)lengths;
    return new_program(context, status);
}

static cl_program from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                              const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                              cl_int *status)
{
    (void)count, (void)devices, (void)sizes, (void)binaries, (void)statuses;
    return new_program(context, status);
}

static cl_int retain_program(cl_program program)
{
    program->references++;
    return CL_SUCCESS;
}

static cl_int release_program(cl_program program)
{
    if (--program->references == 0) {
        counted_objects--;
        free(program);
    }
    return CL_SUCCESS;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    (void)count, (void)devices;
    if (notify)
        notify(program, data);
    return options && strstr(options, COUNTED_FAILURE) ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint header_count, const cl_program *headers,
                      const char **names, void (*notify)(cl_program, void *), void *data)
{
    (void)header_count, (void)headers, (void)names;
    return build(program, count, devices, options, notify, data);
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices,
                               const char *options, cl_uint input_count, const cl_program *inputs,
                               void (*notify)(cl_program, void *), void *data, cl_int *status)
{
    (void)input_count, (void)inputs;
    cl_program program = new_program(context, status);
    build(program, count, devices, options, notify, data);
    return program;
}

static cl_int describe_context(cl_context context, cl_context_info name, size_t room, void *value,
                               size_t *size)
{
    (void)room;
    return name == CL_CONTEXT_DEVICES ? ANSWER(*(cl_device_id *)context) : CL_INVALID_VALUE;
}

static cl_int describe_program(cl_program program, cl_program_info name, size_t room, void *value,
                               size_t *size)
{
    static const char binary[] = "object";
    if (name == CL_PROGRAM_DEVICES)
        return describe_context(program->context, CL_CONTEXT_DEVICES, room, value, size);
    if (name == CL_PROGRAM_BINARIES && value)
        memcpy(*(void **)value, binary, sizeof binary);
    if (name == CL_PROGRAM_NUM_KERNELS)
        return ANSWER((size_t){1});
    if (name == CL_PROGRAM_KERNEL_NAMES)
        return ANSWER("answer");
    if (name == CL_PROGRAM_BINARY_SIZES)
        return ANSWER((size_t){sizeof binary});
    return name == CL_PROGRAM_CONTEXT ? ANSWER(program->context) : answer("", 0, NULL, size);
}

static cl_int describe_build(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *size)
{
    (void)program, (void)device, (void)room;
    if (name == CL_PROGRAM_BINARY_TYPE)
        return ANSWER((cl_program_binary_type){CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT});
    return name == CL_PROGRAM_BUILD_STATUS ? ANSWER((cl_build_status){CL_BUILD_SUCCESS})
                                           : ANSWER("log");
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    (void)name;
    cl_kernel kernel = count_new(sizeof *kernel, status);
    *kernel = (struct _cl_kernel){program};
    retain_program(program);
    return kernel;
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count)
{
    if (room)
        *kernels = create_kernel(program, "answer", NULL);
    return answer(&(cl_uint){1}, sizeof *count, count, NULL);
}

static cl_kernel clone_kernel(cl_kernel kernel, cl_int *status)
{
    return create_kernel(kernel->program, "answer", status);
}

static cl_int release_kernel(cl_kernel kernel)
{
    release_program(kernel->program);
    counted_objects--;
    free(kernel);
    return CL_SUCCESS;
}

static cl_int describe_kernel(cl_kernel kernel, cl_kernel_info name, size_t room, void *value,
                              size_t *size)
{
    (void)kernel, (void)room;
    return name == CL_KERNEL_NUM_ARGS ? ANSWER((cl_uint){0}) : ANSWER("answer");
}

static cl_int describe_argument(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                                size_t room, void *value, size_t *size)
{
    (void)kernel, (void)index, (void)name, (void)room, (void)value, (void)size;
    return CL_INVALID_ARG_INDEX;
}

static cl_int describe_work_group(cl_kernel kernel, cl_device_id device,
                                  cl_kernel_work_group_info name, size_t room, void *value,
                                  size_t *size)
{
    (void)kernel, (void)device, (void)name, (void)room;
    return ANSWER((size_t){1});
}

const cl_icd_dispatch counted_dispatch = {
    .clGetPlatformIDs = clGetPlatformIDs,
    .clGetPlatformInfo = clGetPlatformInfo,
    .clGetDeviceInfo = clGetDeviceInfo,
    .clGetContextInfo = describe_context,
    .clCreateProgramWithSource = from_source,
    .clCreateProgramWithBinary = from_binary,
    .clRetainProgram = retain_program,
    .clReleaseProgram = release_program,
    .clBuildProgram = build,
    .clCompileProgram = compile,
    .clLinkProgram = link_program,
    .clGetProgramInfo = describe_program,
    .clGetProgramBuildInfo = describe_build,
    .clCreateKernel = create_kernel,
    .clCreateKernelsInProgram = create_kernels,
    .clCloneKernel = clone_kernel,
    .clReleaseKernel = release_kernel,
    .clGetKernelInfo = describe_kernel,
    .clGetKernelArgInfo = describe_argument,
    .clGetKernelWorkGroupInfo = describe_work_group,
};
