/* Mesa's Rusticl, as run in 22.3 and read in 26.1.
 *
 * Its binary is SPIR-V, which each load translates for the device. So the variables of Mesa's
 * device drivers change no entry, although some change the device's name. A binary that is cut
 * short ends the process in 22.3.
 *
 * Its own cache goes by the source and the options alone, unless there is an -I. In 22.3 it even
 * outlives an upgrade of the driver. */
#include "driver/driver.h"

const struct driver driver_rusticl = {
    .names = {.platform = "rusticl", .vendor = "Mesa"},

    .threads_library = "libRusticlOpenCL",

    .files =
        (const struct compiler_files[]){{"libclang-cpp", "clang/*/include/opencl-c-base.h"},
                                        {"libclang-cpp", "../lib/clang/*/include/opencl-c-base.h"},
                                        {0}},
    .chip_queries = (const struct chip_query[]){{CL_DEVICE_OPENCL_C_FEATURES, WHOLE_ANSWER}, {0}},

    .code_variables =
        LIST("RUSTICL_CL_VERSION=", "RUSTICL_FEATURES=", "RUSTICL_DEBUG=", "CLC_DEBUG="),
    .device_variables = LIST("RUSTICL_", "LP_", "GALLIUM_", "GALLIVM_", "MESA_"),

    .system_folders = LIST("/usr/local/include", "/usr/include"),

    .cache_variables = LIST("MESA_SHADER_CACHE_DIR"),

    .source_names = LIST("input.cl:"),

    .compiles_at_launch = true, /* llvmpipe does */
    .needs_trial_load = true,

    .limits_loops_on_cpu = true, /* llvmpipe does, to end shaders that hang */
    .miscompiles_padding_through = 22,
    .largest_global_size = UINT32_MAX, /* beyond which 22.3 ends the process */
};
