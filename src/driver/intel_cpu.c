/* Intel's CPU runtime, as run in 2026.2.
 *
 * Its binary is machine code for the host's instruction set, and different processors report one
 * name. Loading a binary for a lesser processor makes the whole process compile for that one. Its
 * libraries have no build IDs. It reads cl.cfg in the working folder, or else its own. */
#include "driver/driver.h"

#define TARGET_ARCHITECTURE 0x4250 /* CL_DEVICE_IP_VERSION_INTEL */

const struct driver driver_intel_cpu = {
    .names = {.platform = "OpenCL", .vendor = "Intel", .version = "LINUX"},

    .files = (const struct compiler_files[]){{"libintelocl", "cl*"},
                                             {"libintelocl", "libocl_svml_*.so"},
                                             {"libintelocl", "../clbltfnshared.rtl"},
                                             {0}},
    .chip_queries = (const struct chip_query[]){{TARGET_ARCHITECTURE, WHOLE_ANSWER}, {0}},

    .code_variables = LIST("CL_CONFIG_", "VOLCANO_",
                           "OPENCL_PROGRAM_COMPILE_OPTIONS=", "DISABLE_INFER_AS=", "ICX_S2O="),
    .harmless_variables = LIST("CL_CONFIG_CPU_TBB_NUM_WORKERS="),
    .device_variables = LIST("DPCPP_CPU_", "SYCL_CPU_"),
    .bypass_variables = LIST("CL_CONFIG_REPLACE_", "CL_CONFIG_LLVM_OPTIONS=", "CL_CONFIG_DUMP_",
                             "CL_CONFIG_FORCE_PROFILE_LIB_PATH=", "OCLBACKEND_PLUGINS="),
    .option_variables = LIST("OPENCL_PROGRAM_COMPILE_OPTIONS"),
    .settings_files = LIST("cl.cfg"),

    .system_folders = LIST("/usr/local/include", "include", "/usr/include"),
    .assembler_reads_files = true,

    .has_no_cache = true,

    .numbers_sources = true,
    .log_noise = LIST("Compilation started", "Compilation done", "Linking started", "Linking done",
                      "Device build started", "Device build done",
                      "Options used by backend compiler:", " instructions in function",
                      "\" was not vectorized", "\" was successfully vectorized", "Done.",
                      "Reload Program Binary Object."),

    .needs_trial_load = true,
    .objects_lose_argument_info = true,
    .hides_failed_waits = true, /* 2026.2 */
};
