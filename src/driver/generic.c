/* Any driver that has no file of its own, such as Oclgrind or Mesa's Clover. Kiln assumes the worst
 * of it: its cache overlooks everything, and a bad binary crashes it. Since it may be derived from
 * a known driver, the variables of all of those count for it too. */
#include "driver/driver.h"

const struct driver driver_generic = {
    .is_unknown = true,

    .code_variables = LIST("CLOVER_", "OCLGRIND_BUILD_OPTIONS="),
    .option_variables = LIST("CLOVER_EXTRA_BUILD_OPTIONS", "CLOVER_EXTRA_COMPILE_OPTIONS",
                             "OCLGRIND_BUILD_OPTIONS"),

    .system_folders = LIST("/usr/local/include", "include", "/usr/include"),
    .folder_variables = LIST("CPATH", "C_INCLUDE_PATH"),
    .searches_working_folder_first = true,
    .assembler_reads_files = true,

    .cache_variables = LIST("XDG_CACHE_HOME", "HOME"),

    .source_names = LIST("input.cl:"),
    .numbers_sources = true,

    .needs_trial_load = true,
    .objects_lose_argument_info = true,
};
