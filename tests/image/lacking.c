/* A layer that hides a feature of the real devices. OCL_TEST_LACKING names it: images, svm,
 * fine-grain or atomics. */
#include <CL/cl_layer.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

static const cl_icd_dispatch *real;
static cl_icd_dispatch own;

static bool lacks(const char *feature)
{
    const char *lacking = getenv("OCL_TEST_LACKING");
    return lacking && strcmp(lacking, feature) == 0;
}

static cl_int describe_device(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size)
{
    cl_int status = real->clGetDeviceInfo(device, name, room, value, size);
    if (status || !value)
        return status;
    if (name == CL_DEVICE_IMAGE_SUPPORT && lacks("images"))
        *(cl_bool *)value = CL_FALSE;
    if (name == CL_DEVICE_SVM_CAPABILITIES) {
        cl_device_svm_capabilities *svm = value;
        if (lacks("svm"))
            *svm = 0;
        else if (lacks("fine-grain"))
            *svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
        else if (lacks("atomics"))
            *svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    }
    return status;
}

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    (void)num_entries;
    real = target_dispatch;
    own.clGetDeviceInfo = describe_device;
    *num_entries_ret = sizeof own / sizeof own.clGetPlatformIDs;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}
