/* What a loader calls to start a test driver that is a layer. */
#include "layer.h"

#include <CL/cl_layer.h>

/* Headers up to those of June 2025 lack it. */
EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret,
                                        const cl_properties *properties);

const cl_icd_dispatch *real;

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    struct reply reply = {param_value_size, param_value, param_value_size_ret};
    return param_name == CL_LAYER_API_VERSION ? answer(reply, &version, sizeof version)
                                              : CL_INVALID_VALUE;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    (void)num_entries;
    real = target_dispatch;
    *num_entries_ret = sizeof own / sizeof own.clGetPlatformIDs;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
