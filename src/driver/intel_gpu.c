/* Intel's GPU driver (NEO), as run in 22.43 without a GPU, and read in releases up to 2026.
 *
 * Its compiler (IGC) is a package of its own, which is upgraded without a new driver version, and
 * different chips report one name. It reads its settings once, when it is loaded.
 *
 * Its own cache overlooks a header unless the source has the very text "#include", and the
 * compiler's variables. A damaged binary can load as a program without kernels. */
#include "driver/driver.h"

#include <string.h>
#include <unistd.h>

/* Of cl_intel_device_attribute_query and cl_khr_device_uuid. */
#define IP_VERSION 0x4250
#define DEVICE_ID 0x4251
#define UUID 0x106a

/* A UUID starts with the chip's vendor, model and revision. The rest is its address on the bus. */
#define UUID_CHIP_SIZE 6

/* IGC has hundreds of variables. Those that name or imply files have one of these in their name. */
static const char *bypass_reason(void)
{
    static const char *const parts[] = {
        "Dump",        "Override",     "IntfInfo",         "CommandLine",
        "VISAOptions", "VCApiOptions", "VCInternalOptions"};
    for (char **variable = environ; variable && *variable; variable++) {
        if (strncmp(*variable, "IGC_", 4) != 0)
            continue;
        struct bytes name = {*variable, strcspn(*variable, "=")};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            if (bytes_contain(name, parts[i]))
                return "an IGC_ variable makes the compiler read or write files";
    }
    return NULL;
}

const struct driver driver_intel_gpu = {
    .names = {.vendor = "Intel", .device_version = " NEO"}, /* its platform's name varies */

    .opened_libraries = LIST("libigc.so", "libigdfcl.so"),
    .chip_queries =
        (const struct chip_query[]){
            {DEVICE_ID, WHOLE_ANSWER}, {IP_VERSION, WHOLE_ANSWER}, {UUID, UUID_CHIP_SIZE}, {0}},

    .code_variables =
        LIST("IGC_", "NEOReadDebugKeys=", "OverrideDefaultFP64Settings=",
             "NEO_OverrideDefaultFP64Settings=", "NEO_OCL_OverrideDefaultFP64Settings=",
             "NEO_FP64_EMULATION=", "ONEAPI_PVC_SEND_WAR_WA=", "ZET_ENABLE_PROGRAM_"),
    .device_variables = LIST("ZE_AFFINITY_MASK=", "ZE_FLAT_DEVICE_HIERARCHY=",
                             "ZE_ENABLE_PCI_ID_DEVICE_ORDER=", "ZEX_NUMBER_OF_CCS=", "EnableLEO=",
                             "NEO_EnableLEO=", "NEO_OCL_EnableLEO=", "NEO_CACHE_", "cl_cache_dir="),
    .bypass_variables = LIST("IgcLibraryName=", "FinalizerLibraryName="),
    .option_variables =
        LIST("IGC_ExtraOCLOptions", "IGC_ExtraOCLInternalOptions", "InjectInternalBuildOptions",
             "NEO_InjectInternalBuildOptions", "NEO_OCL_InjectInternalBuildOptions",
             "InjectApiBuildOptions", "NEO_InjectApiBuildOptions", "NEO_OCL_InjectApiBuildOptions"),
    .debug_switch = "NEOReadDebugKeys",
    .settings_files = LIST("igdrcl.config", "neo.config", "/tmp/IntelIGC/debugFlags/Options.txt"),
    .bypass_reason = bypass_reason,
    .process_wide_option = "-igc_opts",

    .system_folders = LIST("/usr/local/include", "include", "/usr/include"),

    .cache_variables = LIST("NEO_CACHE_DIR", "cl_cache_dir"),

    .numbers_sources = true,

    .needs_trial_load = true,
    .objects_lose_argument_info = true,
};
