/* What a loader calls to start and stop the layer, as cl_loader_layers 1.0.1 specifies it. */
#include "compile/finish/handoff.h"
#include "driver/variables.h"
#include "layer/layer.h"
#include "layer/parts.h"
#include "layer/reply.h"
#include "layer/report.h"
#include "layer/trace/recorder.h"
#include "layer/trace/trace.h"

#include <CL/cl_layer.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define ENTRY_SIZE sizeof(void (*)(void))
#define ENTRY_COUNT (sizeof(cl_icd_dispatch) / ENTRY_SIZE)

/* The loader's table must reach this OpenCL 1.2 function, the last that the layer calls on its own
 * account. It calls later ones only when the application has. */
#define LEAST_ENTRY_COUNT (offsetof(cl_icd_dispatch, clGetKernelArgInfo) / ENTRY_SIZE + 1)

/* Headers up to those of June 2025 lack these two. */
EXPORTED cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                      const cl_icd_dispatch *target_dispatch,
                                                      cl_uint *num_entries_ret,
                                                      const cl_icd_dispatch **layer_dispatch_ret,
                                                      const cl_properties *properties);
EXPORTED cl_int CL_API_CALL clDeinitLayer(void);

static cl_icd_dispatch own;
static bool is_started;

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

/* A wrong setting cannot be reported to the application, so the user gets a warning and builds go
 * uncached. */
static void read_settings(void)
{
    struct error error = {0};
    if (settings_resolve(&layer_settings, NULL, &error)) {
        log_warning(&(struct log){.level = KILN_LOG_WARN}, "builds are not cached: %s",
                    error_text(&error));
        layer_settings.cache = KILN_CACHE_OFF;
    }
    if (layer_settings.remote.is_set && !settings_variable("KILN_LOG"))
        layer_settings.log.level = KILN_LOG_WARN;
    error_clear(&error);
}

static cl_int CL_API_CALL leave_program(cl_program program)
{
    (void)program;
    return CL_SUCCESS;
}

/* Frees the records left by an earlier start, without calling their drivers, which may have been
 * unloaded. clDeinitLayer() cannot do this, since other threads may be in the layer at exit. */
static void forget_earlier_start(void)
{
    next = (cl_icd_dispatch){.clReleaseProgram = leave_program};
    kernel_forget_all();
    program_forget_all();
}

static void unwrap_missing_entries(void)
{
    for (size_t offset = 0; offset < sizeof own; offset += ENTRY_SIZE) {
        void (*below)(void);
        memcpy(&below, (const char *)&next + offset, ENTRY_SIZE);
        if (!below)
            memcpy((char *)&own + offset, &below, ENTRY_SIZE);
    }
}

static void make_own_table(void)
{
    own = next;
    /* These are installed even with the cache off, since the driver's own cache may have stale
     * code. */
    program_install(&own);
    build_install(&own);
    link_install(&own);
    kernel_install(&own);
    replay_install(&own);
    if (layer_settings.trace[0])
        trace_install(&own);
    unwrap_missing_entries();
}

static cl_int start(cl_uint count, const cl_icd_dispatch *below, cl_uint *own_count,
                    const cl_icd_dispatch **own_table)
{
    if (!below || !own_count || !own_table || count < LEAST_ENTRY_COUNT)
        return CL_INVALID_VALUE;
    /* The layer cannot be started twice, by a second loader or by being listed twice, because there
     * is only one `next`. */
    if (is_started)
        return CL_INVALID_OPERATION;
    is_started = true;
    forget_earlier_start();
    *own_count = count < ENTRY_COUNT ? count : ENTRY_COUNT;
    memcpy(&next, below, *own_count * ENTRY_SIZE);
    handoff_avoid_atexit();
    read_settings();
    variables_note_start();
    report_start();
    make_own_table();
    *own_table = &own;
    return CL_SUCCESS;
}

/* The layer goes on working, because the application's exit handlers may come after this one. */
static void finish_at_exit(void)
{
    handoff_await_all();
    report_end();
    recorder_write_at_exit();
}

static void register_exit_handler(void)
{
    atexit(finish_at_exit);
}

EXPORTED cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    cl_int status = start(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
    if (!status)
        pthread_once(&once, register_exit_handler);
    return status;
}

/* A loader that starts the layer this way calls clDeinitLayer(), and forbids atexit(). */
cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                             const cl_icd_dispatch *target_dispatch,
                                             cl_uint *num_entries_ret,
                                             const cl_icd_dispatch **layer_dispatch_ret,
                                             const cl_properties *properties)
{
    if (properties && *properties) /* the specification defines none */
        return CL_INVALID_PROPERTY;
    return start(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* This calls no OpenCL, although the specification allows it. The Khronos loader calls it from a
 * destructor, after the drivers' own exit handlers have run. */
cl_int CL_API_CALL clDeinitLayer(void)
{
    if (!is_started)
        return CL_INVALID_OPERATION;
    handoff_await_all();
    report_end();
    recorder_close();
    is_started = false;
    return CL_SUCCESS;
}
