/* PoCL, as of 3.1 and 7.1.
 *
 * A build only makes LLVM bitcode. Each kernel is compiled for each launch shape when it is first
 * launched so, into FOLDER/HASH/KERNEL/SHAPE of PoCL's own cache. Asking for the binary compiles
 * every kernel for any shape (but see finisher/pocl_export.c), and packs that with whatever the
 * folder holds by then.
 *
 * HASH covers the preprocessed source and the options, but few of the variables, and LLVM only by
 * its version. Files that the folder has already win over those of a binary that is loaded. */
#include "driver/driver.h"

#include "driver/pocl_binary.h"

#include <stdlib.h>

static const char *bypass_reason(void)
{
    /* With its cache off, clReleaseProgram deletes files that other processes have just unpacked.
     */
    const char *keeps_files = getenv("POCL_KERNEL_CACHE");
    return keeps_files && keeps_files[0] != '1' ? "POCL_KERNEL_CACHE is off" : NULL;
}

/* Before 6.0, a launch that ends may give back another launch's reference to the kernel's code, and
 * an assertion fails. 3.1 takes two references for each launch, so two at once are safe. */
static size_t most_overlapping_launches(long release)
{
    return release >= 6 ? 0 : release == 3 ? 2 : 1;
}

const struct driver driver_pocl = {
    .names = {.version = "PoCL"}, /* a variable can replace its platform's name */

    .main_library = "libpocl",
    .threads_library = "libpocl-devices-pthread",

    .files = (const struct compiler_files[]){{"libpocl", "pocl/libpocl-devices-*"},
                                             {"libpocl", "../share/pocl/*.bc"},
                                             {"libpocl", "../share/pocl/include/*.h"},
                                             {"libpocl", "../../share/pocl/*.bc"},
                                             {"libpocl", "../../share/pocl/include/*.h"},
                                             {0}},
    .is_patched_at_install = true, /* by conda, with the environment's path */

    .code_variables = LIST("POCL_"),
    .harmless_variables =
        LIST("POCL_CACHE_DIR=", "POCL_KERNEL_CACHE=", "POCL_DEBUG=", "POCL_DEVICES=",
             "POCL_AFFINITY=", "POCL_TRACING",
             "POCL_MAX_PTHREAD_COUNT=", "POCL_PTHREAD_MIN_THREADS=", "POCL_CPU_MAX_CU_COUNT=",
             "POCL_CPU_MIN_CU_COUNT=", "POCL_MAX_COMPUTE_UNITS=", "POCL_MEMORY_LIMIT=", "POCL_SIG"),
    .bypass_variables =
        LIST("POCL_BITCODE_FINALIZER=", "POCL_PATH_", "POCL_ARGS_", "POCL_BUILDING="),
    .option_variables = LIST("POCL_EXTRA_BUILD_FLAGS"),
    .bypass_reason = bypass_reason,

    .source_folder = pocl_binary_cache_folder,
    .searches_working_folder_first = true,
    .assembler_reads_files = true,

    .needed_folder = pocl_binary_cache_folder,
    .cache_variables = LIST("POCL_CACHE_DIR"),
    .cache_sees_headers = true,
    .links_take_definitions = true,

    .source_names = LIST("tempfile_"),

    .exports_late = true,
    .compiles_at_launch = true,
    .links_in_a_child = true,
    .ignores_value_sizes = true, /* 3.1 for both; 7.1 for structs */
    .null_options_give_argument_info = true,
    .crashes_on_sub_buffer_rectangles = true, /* 3.1 */
    .longest_kernel_name = NAME_MAX - 3,      /* its code is in a file that is called KERNEL.so */
    .limits_kernel_names_before = 7,

    .most_groups = UINT32_MAX, /* 3.1 and 7.1 number them with an unsigned int */
    .compiles_each_group_size = true,
    .most_overlapping_launches = most_overlapping_launches,

    .launch_code = &pocl_launch_code,
};
