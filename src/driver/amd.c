/* AMD's ROCm driver, from the source of its runtime (clr 6.4) and of its compiler's library (comgr
 * 7.0). Kiln has never been run on it.
 *
 * A device's name is its compiler's target, such as gfx906:sramecc+:xnack-. Patch releases report
 * the same version. Alone among the known drivers it compiles through Clang's command-line driver,
 * which obeys CPATH and configuration files. */
#include "driver/driver.h"

#define WAVEFRONT_WIDTH 0x4043 /* cl_amd_device_attribute_query */

const struct driver driver_amd = {
    .names = {.platform = "AMD", .vendor = "Advanced Micro Devices", .version = "AMD-APP"},

    .opened_libraries = LIST("libamd_comgr.so"),
    /* Device libraries in this folder win over those that comgr has inside it. */
    .files = (const struct compiler_files[]){{"libamd_comgr",
                                              "../llvm/lib/clang/*/lib/amdgcn/bitcode/*.bc"},
                                             {"libamd_comgr", "../llvm/bin/*.cfg"},
                                             {0}},
    .chip_queries = (const struct chip_query[]){{WAVEFRONT_WIDTH, WHOLE_ANSWER},
                                                {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, WHOLE_ANSWER},
                                                {0}},

    .code_variables = LIST("AMD_OCL_", "GPU_ENABLE_", "CL_KHR_FP64=", "OPENCL_VERSION=",
                           "AMD_GPU_FORCE_SINGLE_FP_DENORM=", "ROCM_PATH="),
    .device_variables = LIST("GPU_DEVICE_ORDINAL=", "GPU_MAX_", "GPU_SINGLE_ALLOC_PERCENT=",
                             "ROCR_VISIBLE_DEVICES=", "HIP_VISIBLE_DEVICES=", "HSA_", "AMD_COMGR_"),
    .bypass_variables = LIST("AMD_COMGR_DRIVER_OPTIONS_APPEND=", "AMD_OCL_SUBST_OBJFILE=",
                             "LLVM_PATH=", "HSA_COMPILER_LIBRARY="),
    .option_variables = LIST("AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND",
                             "AMD_OCL_LINK_OPTIONS", "AMD_OCL_LINK_OPTIONS_APPEND"),

    .system_folders = LIST("/usr/local/include", "/usr/include"),
    .folder_variables = LIST("CPATH", "C_INCLUDE_PATH"),
    .assembler_reads_files = true,

    .cache_variables = LIST("AMD_COMGR_CACHE_DIR"),

    .source_names = LIST("CompileSource:"),

    .needs_trial_load = true,
    .objects_lose_argument_info = true,
};
