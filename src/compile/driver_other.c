/* Any other driver: binaries are taken as the specification describes them. The variables and
 * names are those of Intel's, AMD's and Mesa's drivers and of Oclgrind. */
#include "compile/driver.h"

const struct driver driver_other = {
    .own_variables =
        (const char *const[]){"RUSTICL_ENABLE=", "ROCR_VISIBLE_DEVICES=", "GPU_DEVICE_ORDINAL=",
                              "ZE_AFFINITY_MASK=", "HSA_OVERRIDE_GFX_VERSION=", NULL},
    .code_variables = (const char *const[]){"CL_CONFIG_", "IGC_", "AMD_OCL_", "CLOVER_",
                                            "RUSTICL_FEATURES=", "OCLGRIND_BUILD_OPTIONS=", NULL},
    .option_variables =
        (const char *const[]){"AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND",
                              "CLOVER_EXTRA_BUILD_OPTIONS", "CLOVER_EXTRA_COMPILE_OPTIONS",
                              "OCLGRIND_BUILD_OPTIONS", NULL},
    .needs_proof = true,
    .objects_may_forget = true, /* on Intel's CPU runtime they do */
    .numbers_sources = true,    /* Intel's CPU runtime */
    .source_names = (const char *const[]){"input.cl:", "CompileSource:", NULL},
};
