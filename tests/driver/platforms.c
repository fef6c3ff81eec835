/* An ICD with platforms that no test machine has: an empty one, a broken one, and one that lists
 * two GPUs. Its devices can be described and selected, but not opened. */
#include "reply.h"

#include <CL/cl_icd.h>

#include <string.h>

struct _cl_platform_id {
    const cl_icd_dispatch *dispatch;
    const char *name;
    cl_int listing;
};

struct _cl_device_id {
    const cl_icd_dispatch *dispatch;
    const char *name;
    cl_uint compute_units;
    cl_bool shares_host_memory;
    cl_uchar uuid[CL_UUID_SIZE_KHR];
};

static const cl_icd_dispatch dispatch;
static struct _cl_platform_id platforms[] = {{&dispatch, "Empty", CL_DEVICE_NOT_FOUND},
                                             {&dispatch, "Broken", CL_OUT_OF_RESOURCES},
                                             {&dispatch, "Painted", CL_SUCCESS}};
static struct _cl_device_id devices[] = {{&dispatch, "Integrated 500", 96, CL_TRUE, {0x11, 0x22}},
                                         {&dispatch, "Discrete 4090", 32, CL_FALSE, {0xab, 0xcd}}};

static cl_int describe_platform(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *value, size_t *size)
{
    struct reply reply = {room, value, size};
    if (name == CL_PLATFORM_EXTENSIONS)
        return answer_text(reply, "cl_khr_icd");
    return answer_text(reply, name == CL_PLATFORM_VERSION ? "OpenCL 1.2 test" : platform->name);
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *list, cl_uint *count)
{
    if (platform->listing || !(type & CL_DEVICE_TYPE_GPU))
        return platform->listing ? platform->listing : CL_DEVICE_NOT_FOUND;
    for (cl_uint i = 0; list && i < room && i < 2; i++)
        list[i] = &devices[i];
    if (count)
        *count = 2;
    return CL_SUCCESS;
}

static cl_int describe_device(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size)
{
    struct reply reply = {room, value, size};
    switch (name) {
    case CL_DEVICE_PLATFORM:
        return answer(reply, &(cl_platform_id){&platforms[2]}, sizeof(cl_platform_id));
    case CL_DEVICE_TYPE:
        return answer(reply, &(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_device_type));
    case CL_DEVICE_NAME:
        return answer_text(reply, device->name);
    case CL_DEVICE_VENDOR:
        return answer_text(reply, "Cardboard, Inc.");
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION:
        return answer_text(reply, "OpenCL 1.2 test");
    case CL_DEVICE_EXTENSIONS:
        return answer_text(reply, "cl_khr_device_uuid cl_test_paint");
    case CL_DEVICE_UUID_KHR:
        return answer(reply, device->uuid, sizeof device->uuid);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return answer(reply, &device->compute_units, sizeof(cl_uint));
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return answer(reply, &device->shares_host_memory, sizeof(cl_bool));
    default:
        return answer(reply, &(cl_ulong){1}, room < sizeof(cl_ulong) ? room : sizeof(cl_ulong));
    }
}

static cl_int list_platforms(cl_uint room, cl_platform_id *list, cl_uint *count)
{
    for (cl_uint i = 0; list && i < room && i < 3; i++)
        list[i] = &platforms[i];
    if (count)
        *count = 3;
    return CL_SUCCESS;
}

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

static const cl_icd_dispatch dispatch = {.clGetPlatformInfo = describe_platform,
                                         .clGetDeviceIDs = list_devices,
                                         .clGetDeviceInfo = describe_device};
