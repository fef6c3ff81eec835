/* An ICD whose device is the same on every machine, so that keys are too. Every program has the
 * kernel `scale`, and its binary is a word. Only a program that was compiled tells its log and its
 * parameters, so after a hit those come from the entry.
 *
 * Stored samples depend on every answer here: add to them, but change none.
 * OCL_TEST_PLATFORM replaces the platform's version, OCL_TEST_VENDOR its name and vendor, and
 * OCL_TEST_CPU makes the device a CPU. */
#include "../driver/reply.h"

#include <CL/cl_icd.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): the signatures are OpenCL's. */

struct object {
    const cl_icd_dispatch *dispatch;
};

/* A kernel is its program. Nothing is freed, so a handle outlives any release. */
struct _cl_program {
    const cl_icd_dispatch *dispatch;
    const char *binary;
    bool is_loaded;
};

static const cl_icd_dispatch dispatch;
static struct object platform = {&dispatch}, device = {&dispatch}, context = {&dispatch},
                     queue = {&dispatch};
static struct _cl_program programs[256];
static size_t program_count;

#define QUERY cl_uint name, size_t room, void *value, size_t *size
#define REPLY ((struct reply){room, value, size})
#define ANSWER(type, ...) answer(REPLY, &(type){__VA_ARGS__}, sizeof(type))
#define TEXT(text) answer_text(REPLY, text)

static void *made(void *object, cl_int *status)
{
    if (status)
        *status = object ? CL_SUCCESS : CL_INVALID_BINARY;
    return object;
}

static cl_int list_one(void *object, void *list, cl_uint *count)
{
    if (list)
        memcpy(list, &object, sizeof object);
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *list, cl_uint *count)
{
    return list_one(&platform, list, count);
}

static cl_int list_devices(cl_platform_id handle, cl_device_type type, cl_uint room,
                           cl_device_id *list, cl_uint *count)
{
    return list_one(&device, list, count);
}

static cl_int describe_platform(cl_platform_id handle, QUERY)
{
    const char *version = getenv("OCL_TEST_PLATFORM"), *vendor = getenv("OCL_TEST_VENDOR");
    if (vendor && (name == CL_PLATFORM_NAME || name == CL_PLATFORM_VENDOR))
        return TEXT(vendor);
    if (name == CL_PLATFORM_VERSION)
        return TEXT(version ? version : "OpenCL 3.0 PoCL imitation");
    return TEXT(name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "Fixed platform");
}

static cl_int describe_device(cl_device_id handle, QUERY)
{
    switch (name) {
    case CL_DEVICE_PLATFORM:
        return ANSWER(void *, &platform);
    case CL_DEVICE_PARENT_DEVICE:
        return ANSWER(void *, NULL);
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type,
                      getenv("OCL_TEST_CPU") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME:
        return TEXT("Fixed device");
    case CL_DEVICE_VENDOR:
        return TEXT("Fixed vendor");
    case CL_DEVICE_VERSION:
        return TEXT("OpenCL 3.0 fixed");
    case CL_DEVICE_OPENCL_C_VERSION:
        return TEXT("OpenCL C 1.2");
    case CL_DRIVER_VERSION:
        return TEXT("600.1");
    case CL_DEVICE_EXTENSIONS:
        return TEXT("cl_khr_fp64");
    case CL_DEVICE_IL_VERSION:
        return TEXT("SPIR-V_1.2");
    case CL_DEVICE_ADDRESS_BITS:
        return ANSWER(cl_uint, 64);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return ANSWER(cl_ulong, 32768);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return ANSWER(size_t, 1024);
    default:
        return answer(REPLY, &(cl_ulong){1}, room < sizeof(cl_ulong) ? room : sizeof(cl_ulong));
    }
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status)
{
    return made(&context, status);
}

static cl_int describe_context(cl_context handle, QUERY)
{
    return name == CL_CONTEXT_DEVICES ? ANSWER(void *, &device) : CL_INVALID_VALUE;
}

static cl_command_queue create_queue(cl_context owner, cl_device_id on,
                                     cl_command_queue_properties properties, cl_int *status)
{
    return made(&queue, status);
}

static cl_int describe_queue(cl_command_queue handle, QUERY)
{
    if (name == CL_QUEUE_PROPERTIES)
        return ANSWER(cl_command_queue_properties, 0);
    return ANSWER(void *, name == CL_QUEUE_DEVICE ? &device : &context);
}

static cl_program create(const char *binary, bool is_loaded, cl_int *status)
{
    if (program_count == sizeof programs / sizeof *programs)
        abort();
    programs[program_count] = (struct _cl_program){&dispatch, binary, is_loaded};
    return made(&programs[program_count++], status);
}

static cl_program from_source(cl_context owner, cl_uint count, const char **texts,
                              const size_t *sizes, cl_int *status)
{
    return create(memmem(texts[0], sizes[0], "spoilt", 6) ? "rubbish" : "executable", false,
                  status);
}

static cl_program from_il(cl_context owner, const void *il, size_t size, cl_int *status)
{
    return create("executable", false, status);
}

static cl_program from_binary(cl_context owner, cl_uint count, const cl_device_id *devices,
                              const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                              cl_int *status)
{
    static const char *const known[] = {"executable", "machine code", "object", "library"};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (sizes[0] == strlen(known[i]) && memcmp(binaries[0], known[i], sizes[0]) == 0)
            return made(create(known[i], true, statuses), status);
    return made(made(NULL, statuses), status);
}

static cl_int set_constant(cl_program program, cl_uint id, size_t size, const void *value)
{
    return CL_SUCCESS;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data)
{
    return CL_SUCCESS;
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint header_count, const cl_program *headers,
                      const char **names, void (*notify)(cl_program, void *), void *data)
{
    program->binary = "object";
    return CL_SUCCESS;
}

static cl_program link_program(cl_context owner, cl_uint count, const cl_device_id *devices,
                               const char *options, cl_uint input_count, const cl_program *inputs,
                               void (*notify)(cl_program, void *), void *data, cl_int *status)
{
    bool is_library = options && strstr(options, "-create-library");
    return create(is_library ? "library" : "executable", false, status);
}

static cl_int describe_program(cl_program program, QUERY)
{
    switch (name) {
    case CL_PROGRAM_CONTEXT:
        return ANSWER(void *, &context);
    case CL_PROGRAM_DEVICES:
        return ANSWER(void *, &device);
    case CL_PROGRAM_NUM_DEVICES:
        return ANSWER(cl_uint, 1);
    case CL_PROGRAM_NUM_KERNELS:
        return ANSWER(size_t, 1);
    case CL_PROGRAM_KERNEL_NAMES:
        return TEXT("scale");
    case CL_PROGRAM_BINARY_SIZES:
        return ANSWER(size_t, strlen(program->binary));
    case CL_PROGRAM_BINARIES:
        return answer((struct reply){SIZE_MAX, *(void **)value, NULL}, program->binary,
                      strlen(program->binary));
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int describe_build(cl_program program, cl_device_id on, QUERY)
{
    if (name == CL_PROGRAM_BUILD_LOG)
        return TEXT(program->is_loaded ? "" : "warning: this is only a sample");
    if (name == CL_PROGRAM_BUILD_OPTIONS)
        return TEXT("-cl-mad-enable -w");
    if (name == CL_PROGRAM_BUILD_STATUS)
        return ANSWER(cl_build_status, CL_BUILD_SUCCESS);
    if (strcmp(program->binary, "object") == 0)
        return ANSWER(cl_program_binary_type, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    return ANSWER(cl_program_binary_type, strcmp(program->binary, "library") == 0
                                              ? CL_PROGRAM_BINARY_TYPE_LIBRARY
                                              : CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    return made(create(program->binary, program->is_loaded, NULL), status);
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *list, cl_uint *count)
{
    return list_one(program, list, count);
}

static cl_int describe_kernel(cl_kernel kernel, QUERY)
{
    if (name == CL_KERNEL_NUM_ARGS)
        return ANSWER(cl_uint, 2);
    return TEXT(name == CL_KERNEL_FUNCTION_NAME ? "scale" : "vec_type_hint(float)");
}

static cl_int describe_parameter(cl_kernel kernel, cl_uint index, QUERY)
{
    if (((cl_program)kernel)->is_loaded)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    switch (name) {
    case CL_KERNEL_ARG_NAME:
        return TEXT(index ? "factor" : "values");
    case CL_KERNEL_ARG_TYPE_NAME:
        return TEXT(index ? "real" : "float*");
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return ANSWER(cl_uint,
                      index ? CL_KERNEL_ARG_ADDRESS_PRIVATE : CL_KERNEL_ARG_ADDRESS_GLOBAL);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return ANSWER(cl_uint, CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return ANSWER(cl_ulong, index ? CL_KERNEL_ARG_TYPE_NONE : CL_KERNEL_ARG_TYPE_CONST);
    default:
        return CL_INVALID_VALUE;
    }
}

/* Kiln reads the size of `real` from a required size. */
static cl_int describe_group(cl_kernel kernel, cl_device_id on, QUERY)
{
    static const size_t required[] = {8, 1, 1};
    if (name != CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
        return ANSWER(size_t, 32);
    return answer(REPLY, required, sizeof required);
}

#define DEFINE_NO_WORK(name, type)                                                                 \
    static cl_int name(type handle)                                                                \
    {                                                                                              \
        return CL_SUCCESS;                                                                         \
    }
DEFINE_NO_WORK(touch_device, cl_device_id)
DEFINE_NO_WORK(touch_context, cl_context)
DEFINE_NO_WORK(touch_queue, cl_command_queue)
DEFINE_NO_WORK(touch_program, cl_program)
DEFINE_NO_WORK(touch_kernel, cl_kernel)
/* NOLINTEND(misc-unused-parameters) */

EXPORT void *clGetExtensionFunctionAddress(const char *name)
{
    void (*function)(void) = NULL;
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        function = (void (*)(void))list_platforms;
    else if (strcmp(name, "clGetPlatformInfo") == 0)
        function = (void (*)(void))describe_platform;
    void *address;
    memcpy(&address, &function, sizeof address);
    return address;
}

static const cl_icd_dispatch dispatch = {
    .clGetPlatformInfo = describe_platform,
    .clGetDeviceIDs = list_devices,
    .clGetDeviceInfo = describe_device,
    .clRetainDevice = touch_device,
    .clReleaseDevice = touch_device,
    .clCreateContext = create_context,
    .clGetContextInfo = describe_context,
    .clRetainContext = touch_context,
    .clReleaseContext = touch_context,
    .clCreateCommandQueue = create_queue,
    .clGetCommandQueueInfo = describe_queue,
    .clRetainCommandQueue = touch_queue,
    .clReleaseCommandQueue = touch_queue,
    .clFlush = touch_queue,
    .clFinish = touch_queue,
    .clCreateProgramWithSource = from_source,
    .clCreateProgramWithIL = from_il,
    .clCreateProgramWithBinary = from_binary,
    .clSetProgramSpecializationConstant = set_constant,
    .clBuildProgram = build,
    .clCompileProgram = compile,
    .clLinkProgram = link_program,
    .clGetProgramInfo = describe_program,
    .clGetProgramBuildInfo = describe_build,
    .clRetainProgram = touch_program,
    .clReleaseProgram = touch_program,
    .clCreateKernel = create_kernel,
    .clCreateKernelsInProgram = create_kernels,
    .clGetKernelInfo = describe_kernel,
    .clGetKernelArgInfo = describe_parameter,
    .clGetKernelWorkGroupInfo = describe_group,
    .clRetainKernel = touch_kernel,
    .clReleaseKernel = touch_kernel,
};
