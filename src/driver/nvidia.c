/* NVIDIA's driver, as of 580.
 *
 * Its binary is PTX, which each load compiles again unless the driver's own cache has it. The
 * driver also accepts machine code (a cubin). No document promises this, so entries keep the PTX
 * to fall back on. `bench/run machine-code` is the evidence that the results are the same.
 *
 * The cubin is the driver's own, taken from the cache file that it writes for the PTX. libcuda's
 * linker also makes one, but not the same: the driver then lists that one's helper functions as
 * kernels, and it is compiled without the options that the driver gives its own.
 *
 * Its own cache overlooks a header that appears where __has_include had found none. */
#include "driver/driver.h"

#include "base/ascii.h"
#include "driver/nvidia_cache.h"

#include <regex.h>
#include <string.h>

/* The driver's other binaries are cubins and bitcode, which have a NUL in their first few bytes. */
static bool is_ptx(struct bytes binary)
{
    return bytes_contain((struct bytes){binary.data, strnlen(binary.data, binary.size)}, ".target");
}

/* With -cl-kernel-arg-info, a kernel without parameters gets empty lists in the PTX's metadata,
 * which the driver then cannot parse. Such a kernel needs no metadata, so its blocks are cut. */
static bool repair_binary(struct bytes ptx, struct buffer *repaired, struct buffer *log)
{
    const char *complaint = strstr(buffer_text(log), "ptxas application ptx input");
    const char *end = ptx.data + ptx.size, *copied = ptx.data, *after;
    for (const char *at = ptx.data;
         complaint && (at = strstr(at, "\n.metadata ")) && (after = strstr(at, "\n}"));
         at = after) {
        struct bytes block = bytes_between(at, after += 2);
        if (bytes_contain(block, "\"cl_kernel_arg_") &&
            (!bytes_contain(block, ",") || bytes_contain(block, ".b32 0,"))) {
            buffer_add(repaired, bytes_between(copied, at));
            copied = after;
        }
    }
    if (copied == ptx.data)
        return false;
    buffer_add(repaired, bytes_between(copied, end));
    buffer_truncate(log, (size_t)(complaint - log->data));
    return !repaired->failed;
}

/* The same fault in a link leaves no PTX to repair, so such a kernel is looked for in the source.
 */
static bool links_with_argument_info(struct bytes source)
{
    regex_t pattern;
    locale_t before = uselocale(ascii_locale());
    bool is_compiled =
        !regcomp(&pattern,
                 "kernel[^;{]*[[:alnum:]_][[:space:]]*\\([[:space:]]*(void)?[[:space:]]*\\)"
                 "[[:space:]]*[{]",
                 REG_EXTENDED | REG_NOSUB);
    bool has_one = is_compiled && regexec(&pattern, source.data, 0, NULL, 0) == 0;
    if (is_compiled)
        regfree(&pattern);
    uselocale(before);
    return !has_one;
}

/* Of cl_nv_device_attribute_query. */
#define COMPUTE_CAPABILITY_MAJOR 0x4000
#define COMPUTE_CAPABILITY_MINOR 0x4001

/* A name of 256 bytes or more overruns the driver's heap as soon as it counts or lists a program's
 * kernels. In PTX, a kernel begins ".entry NAME(". */
static struct bytes find_longest_kernel_name(struct bytes ptx)
{
    struct bytes longest = bytes_of("");
    for (const char *at = ptx.data; (at = strstr(at, ".entry "));) {
        at += strlen(".entry ");
        size_t size = strcspn(at, "( \t\n");
        if (size > longest.size)
            longest = (struct bytes){at, size};
    }
    return longest;
}

const struct driver driver_nvidia = {
    .names = {.platform = "NVIDIA", .vendor = "NVIDIA", .version = "CUDA"},

    /* The compilers proper are loaded only for a compile. They come in one package with libcuda,
     * which a container may take from another release than the rest. */
    .opened_libraries = LIST("libcuda.so"),
    .chip_queries = (const struct chip_query[]){{COMPUTE_CAPABILITY_MAJOR, WHOLE_ANSWER},
                                                {COMPUTE_CAPABILITY_MINOR, WHOLE_ANSWER},
                                                {0}},

    .code_variables = LIST("CUDA_FORCE_", "CUDA_DISABLE_", "NVCL_DISABLE_PIC="),
    .device_variables = LIST("CUDA_VISIBLE_DEVICES=", "CUDA_DEVICE_ORDER=", "CUDA_CACHE_"),

    .system_folders = LIST("/usr/local/include", "/usr/include"),
    .searches_working_folder_first = true,

    .cache_variables = LIST("CUDA_CACHE_PATH"),
    .cache_limiters = LIST("CUDA_CACHE_DISABLE", "CUDA_CACHE_MAXSIZE"),

    .source_names = LIST("<kernel>:"),
    .log_noise = LIST("is a kernel, so overriding noinline attribute"),

    .longest_kernel_name = 255,
    .find_longest_kernel_name = find_longest_kernel_name,
    .gains_from_staging = true,
    .takes_ptx = true,
    .starts_groups_in_order = true, /* its maker's own library, CUB, depends on that */
    .repair_binary = repair_binary,
    .links_with_argument_info = links_with_argument_info,
    .lacks_machine_code = is_ptx,
    .find_machine_code = nvidia_cache_find_only_cubin,
    .code_cache = &nvidia_code_cache,
};
