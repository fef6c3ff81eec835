/* A layer that hides a feature of the real devices. OCL_TEST_LACKING names it: images, svm,
 * fine-grain or atomics. */
#include "../driver/layer.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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

const cl_icd_dispatch own = {.clGetDeviceInfo = describe_device};
