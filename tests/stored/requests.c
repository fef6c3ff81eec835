/* What the samples' user asked for. */
#include "stored/requests.h"

#include "base/buffer.h"

#include <stdlib.h>

int fixed_enter(void **state)
{
    static const char *const kept[] = {"PATH",          "LD_LIBRARY_PATH", "ASAN_OPTIONS",
                                       "LSAN_OPTIONS",  "KILN_CACHE_DIR",  "KILN_FINISH",
                                       "POCL_CACHE_DIR"};
    const char *values[COUNT_OF(kept)];
    scratch_enter(state);
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const char *value = getenv(kept[i]);
        values[i] = text_of("%s", value ? value : "");
    }
    clearenv();
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        setenv(kept[i], values[i], 1);
    setenv("OCL_ICD_VENDORS", FIXED_DRIVER, 1);
    setenv("KILN_FINISHER", BUILD_DIR "/lib/kiln/kiln-finisher", 1);
    setenv("KILN_CACHE_SALT", "pepper", 1);
    setenv("POCL_EXTRA_BUILD_FLAGS", "-DEXTRA", 1);
    write_text("include/common.h", "#include <real.h>\n");
    write_text("include/real.h", "typedef double real;\n");
    return 0;
}

void copy_samples(const char *folder)
{
    remove_tree("cache");
    assert_exit(RUN("cp", "-R", "--no-preserve=mode", text_of("%s/.", folder), "."), 0);
}

bool has_todays_keys(const char *folder)
{
    return strcmp(folder, SAMPLES "/0.1.0") != 0;
}

const char *source_key_of(const char *folder)
{
    return has_todays_keys(folder) ? SOURCE_KEY : SOURCE_FINGERPRINT;
}

kiln *fixed_open(void)
{
    kiln *k = kiln_open(NULL);
    assert_string_equal(kiln_error(k), "");
    return k;
}

void fixed_close(kiln *k)
{
    const char *error = text_of("%s", kiln_error(k));
    kiln_close(k);
    assert_string_equal(error, "");
}

#define SOURCE                                                                                     \
    "#include \"common.h\"\n"                                                                      \
    "kernel void scale(global const float *values, real factor) {}\n"

const kiln_program_options *source_request(void)
{
    static const char *const defines[] = {"WIDTH=4", "SUM=1 + 2"}, *const folders[] = {"include"};
    static const kiln_program_options options = {.struct_size = sizeof options,
                                                 .source = SOURCE,
                                                 .name = "scale.cl",
                                                 .options = "-cl-mad-enable -I elsewhere",
                                                 .defines = defines,
                                                 .define_count = 2,
                                                 .include_dirs = folders,
                                                 .include_dir_count = 1};
    return &options;
}

/* clang-format off */
static const uint32_t module[] = {
    0x07230203, 0x00010000, 0, 8, 0,       /* the header */
    0x00020011, 6,                         /* OpCapability Kernel */
    0x00040005, 1, 0x6c616373, 0x00000065, /* OpName "scale" */
    0x00040005, 2, 0x756c6176, 0x00007365, /* OpName "values" */
    0x00050036, 3, 1, 0, 4,                /* OpFunction */
    0x00030037, 5, 2,                      /* OpFunctionParameter */
    0x00010038,                            /* OpFunctionEnd */
};
/* clang-format on */

void build_requests(kiln *k, cl_program programs[REQUEST_COUNT])
{
    const kiln_constant constant = {7, 4, "four"};
    const kiln_header header = {"common.h", "typedef double real;\n"};
    const kiln_program_options *il =
        KILN_PROGRAM_OPTIONS(.spirv = module, .spirv_size = sizeof module, .constants = &constant,
                             .constant_count = 1);
    programs[BUILD_SOURCE] = kiln_program_create(k, source_request());
    programs[BUILD_IL] = kiln_program_create(k, il);
    programs[COMPILE_SOURCE] = kiln_compile(
        k, KILN_PROGRAM_OPTIONS(.source = SOURCE, .headers = &header, .header_count = 1));
    programs[COMPILE_IL] = kiln_compile(k, il);
    programs[LINK_LIBRARY] = kiln_link_library(k, &programs[COMPILE_SOURCE], 1, NULL);
    programs[LINK_PROGRAM] = kiln_link(k, &programs[COMPILE_IL], 2, "-cl-finite-math-only");
    const kiln_header tree[] = {{"lib/common.h", "#include \"real.h\"\n"},
                                {"lib/real.h", "typedef double real;\n"}};
    programs[BUILD_WITH_HEADERS] = kiln_program_create(
        k, KILN_PROGRAM_OPTIONS(.source = SOURCE, .include_dirs = (const char *[]){"lib"},
                                .include_dir_count = 1, .headers = tree, .header_count = 2));
    assert_string_equal(kiln_error(k), "");
}

static void launch(kiln *k, const kiln_candidate *candidate, void *is_right)
{
    (void)k;
    *(bool *)is_right = strcmp(candidate->label, "TILE=4 local=8") == 0;
}

static bool check(kiln *k, const kiln_candidate *candidate, void *is_right)
{
    (void)k, (void)candidate;
    return *(bool *)is_right;
}

static void reset(kiln *k, void *is_right)
{
    (void)k;
    *(bool *)is_right = false;
}

const kiln_tune_options *tuning_request(void)
{
    static const char *const defines[] = {"TILE=2,4"};
    static const kiln_range sizes[] = {{.dimensions = 1, .global = {8, 1, 1}},
                                       {.dimensions = 2, .global = {8, 2, 1}}};
    static bool is_right;
    static kiln_tune_options options = {.struct_size = sizeof options,
                                        .kernel = "scale",
                                        .name = "small",
                                        .defines = defines,
                                        .define_count = 1,
                                        .local_sizes = sizes,
                                        .local_size_count = 2,
                                        .launch = launch,
                                        .check = check,
                                        .reset = reset,
                                        .user_data = &is_right};
    options.program = source_request();
    return &options;
}
