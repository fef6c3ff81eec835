/* What a loader calls to start the layer. */
#include "driver/variables.h"
#include "layer/layer.h"
#include "layer/parts.h"
#include "layer/reply.h"
#include "layer/report.h"
#include "layer/trace/trace.h"

#include <CL/cl_layer.h>

#define ENTRY_COUNT (sizeof(cl_icd_dispatch) / sizeof(void (*)(void)))

/* Debian 12's headers are older than this function. */
EXPORTED cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                      const cl_icd_dispatch *target_dispatch,
                                                      cl_uint *num_entries_ret,
                                                      const cl_icd_dispatch **layer_dispatch_ret,
                                                      const cl_properties *properties);

static cl_icd_dispatch own;

EXPORTED cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                           void *param_value, size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    struct reply reply = {param_value_size, param_value, param_value_size_ret};
    if (param_name == CL_LAYER_API_VERSION)
        return reply_with(reply, &version, sizeof version);
    return param_name == CL_LAYER_NAME ? reply_with(reply, "Kiln", sizeof "Kiln")
                                       : CL_INVALID_VALUE;
}

/* The program cannot be told of a wrong setting, so its user is, and the program runs uncached. */
static void read_settings(void)
{
    struct error error = {0};
    if (settings_resolve(&layer_settings, NULL, &error)) {
        log_warning(&(struct log){.level = KILN_LOG_WARN}, "builds are not cached: %s",
                    error_text(&error));
        layer_settings.cache = KILN_CACHE_OFF;
    }
    if (layer_settings.team.is_set && !settings_variable("KILN_LOG"))
        layer_settings.log.level = KILN_LOG_WARN;
    error_clear(&error);
}

EXPORTED cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret)
{
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret || num_entries < ENTRY_COUNT)
        return CL_INVALID_VALUE;
    /* A second loader in the process, or a second mention in the list: there is only one `next`. */
    if (next.clGetPlatformIDs)
        return CL_INVALID_OPERATION;
    own = next = *target_dispatch;
    read_settings();
    variables_note_start();
    report_start();
    if (layer_settings.cache != KILN_CACHE_OFF || report_is_wanted()) {
        program_install(&own);
        build_install(&own);
        link_install(&own);
        kernel_install(&own);
        replay_install(&own);
    }
    if (layer_settings.trace[0])
        trace_install(&own);
    *num_entries_ret = ENTRY_COUNT;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                             const cl_icd_dispatch *target_dispatch,
                                             cl_uint *num_entries_ret,
                                             const cl_icd_dispatch **layer_dispatch_ret,
                                             const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
