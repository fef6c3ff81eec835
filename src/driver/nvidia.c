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
#include "base/file.h"
#include "cache/format/record.h"

#include <glob.h>
#include <regex.h>
#include <string.h>

/* A cache file is 4 bytes of version, the key's size, the value's size and a hash (8 bytes each),
 * then the key, which has the PTX in it, and the value. Returns nothing for any other file. */
static struct bytes cubin_in(struct bytes file, const char *ptx)
{
    const size_t head_size = 28;
    uint64_t sizes[2];
    if (file.size < head_size)
        return bytes_of("");
    memcpy(sizes, file.data + 4, sizeof sizes);
    file = bytes_after(file, head_size);
    if (sizes[0] > file.size || sizes[1] != file.size - sizes[0] ||
        !bytes_contain((struct bytes){file.data, sizes[0]}, ptx))
        return bytes_of("");
    struct bytes value = bytes_after(file, sizes[0]);
    return bytes_start_with(value, "\177ELF") ? value : bytes_of("");
}

static bool find_machine_code(struct bytes ptx, struct buffer *code)
{
    glob_t paths = {0};
    size_t found = 0;
    glob("?/?/*", 0, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct buffer file = {0};
        file_read_regular(AT_FDCWD, paths.gl_pathv[i], RECORD_SIZE_LIMIT, &file);
        struct bytes cubin = cubin_in(buffer_bytes(&file), ptx.data);
        found += cubin.size > 0;
        buffer_add(code, cubin);
        buffer_free(&file);
    }
    globfree(&paths);
    return found == 1 && !code->failed;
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
    .repair_binary = repair_binary,
    .links_with_argument_info = links_with_argument_info,
    .find_machine_code = find_machine_code,
};
