/* Programs that keep binaries of their own, and NVIDIA's machine code without a finisher. */
#include "layer/layered.h"

#include "cache/format/entry.h"
#include "cache/format/record.h"

#include <stdlib.h>

#define RELOADER BUILD_DIR "/tests/reloader"
#define HIT "1 hit, 0 missed, 0 bypassed"
#define MISS "0 hit, 1 missed, 0 bypassed"
#define UNTOUCHED "0 hit, 0 missed, 0 bypassed"

/* With this, PoCL says when it compiles a kernel. */
#define TELLING "POCL_DEBUG=general"
#define SPECIAL_COMPILE "Built a specialized WG function"

#define require_nvidia()                                                                           \
    do {                                                                                           \
        if (!strstr(platform_name(), "NVIDIA"))                                                    \
            skip_because("it needs an NVIDIA GPU");                                                \
    } while (0)

static bool files_are_equal(const char *first, const char *second)
{
    struct bytes a, b;
    a.data = read_bytes(first, &a.size);
    b.data = read_bytes(second, &b.size);
    return bytes_equal(a, b);
}

static void binaries_of_one_build_share_the_code_of_their_launches(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    empty_driver_caches();
    assert_answer("", RELOADER, "source", "save=bare.bin");
    assert_answer("7", RELOADER, "source", "run=1", "save=launched.bin");
    assert_false(files_are_equal("bare.bin", "launched.bin"));

    empty_driver_caches();
    assert_contains(assert_answer("7", LAYER, TELLING, RELOADER, "load=bare.bin", "run=2").err,
                    SPECIAL_COMPILE);
    assert_string_equal(take_outcomes(), MISS);
    empty_driver_caches();
    struct process warm =
        assert_answer("7", LAYER, TELLING, RELOADER, "load=launched.bin", "run=2", "save=back.bin");
    assert_lacks(warm.err, SPECIAL_COMPILE);
    assert_string_equal(take_outcomes(), HIT);
    assert_true(files_are_equal("back.bin", "launched.bin"));

    assert_answer("", LAYER, RELOADER, "-cl-denorms-are-zero", "load=bare.bin");
    assert_string_equal(take_outcomes(), MISS);
}

static void a_saved_binary_hits_at_its_first_load(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    empty_driver_caches();
    assert_answer("7", LAYER, RELOADER, "-w", "source", "save=k.bin", "run=2");
    assert_string_equal(take_outcomes(), MISS);
    empty_driver_caches();
    assert_lacks(assert_answer("7", LAYER, TELLING, RELOADER, "-w", "load=k.bin", "run=2").err,
                 SPECIAL_COMPILE);
    assert_string_equal(take_outcomes(), HIT);
}

static void another_binary_misses_and_is_explained(void **state)
{
    (void)state;
    require_pocl();
    write_text("k.cl", KERNEL);
    assert_answer("", RELOADER, "-DVALUE=1", "source", "save=1.bin", "-DVALUE=2", "source",
                  "save=2.bin");
    assert_answer("12", LAYER, RELOADER, "load=1.bin", "run=1", "load=2.bin", "run=1");
    assert_string_equal(take_outcomes(), "0 hit, 2 missed, 0 bypassed");
    assert_contains(RUN(KILN_PROGRAM, "cache", "explain", "-n", "1").out, "the binary changed");

    for (char **entry = find_files("cache/entries/*"); *entry; entry++)
        remove_tree(*entry);
    assert_exit(RUN(KILN_PROGRAM, "cache", "warm"), 0);
    assert_answer("21", LAYER, RELOADER, "load=2.bin", "run=1", "load=1.bin", "run=1");
    assert_string_equal(take_outcomes(), "2 hit, 0 missed, 0 bypassed");
}

/* The code for any shape is in the folder 0-0-0. */
static void a_hit_gives_a_complete_binary_of_the_size_that_it_said(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    empty_driver_caches();
    assert_answer("7", LAYER, RELOADER, "source", "run=1");
    take_tally();
    empty_driver_caches();
    assert_answer("7", LAYER, RELOADER, "source", "save-around-launch=k.bin");
    assert_string_equal(take_outcomes(), HIT);
    struct bytes binary;
    binary.data = read_bytes("k.bin", &binary.size);
    assert_true(bytes_contain(binary, "/answer/0-0-0/answer.so"));
    empty_driver_caches();
    assert_answer("7", RELOADER, "load=k.bin", "run=1");
}

static void the_library_shares_a_binary_s_entry_with_the_layer(void **state)
{
    (void)state;
    if (!strstr(platform_name(), "Portable") && !strstr(platform_name(), "NVIDIA"))
        skip_because("only PoCL and NVIDIA's driver compile binaries");
    write_kernel();
    assert_answer("", RELOADER, "source", "save=k.bin");
    size_t size;
    const char *binary = read_bytes("k.bin", &size);
    for (kiln_outcome wanted = KILN_MISS; wanted <= KILN_HIT; wanted++) {
        kiln *k = kiln_open(NULL);
        cl_program program = kiln_program_binary(k, binary, size, NULL);
        assert_non_null(program);
        assert_int_equal(kiln_program_describe(k, program)->outcome, wanted);
        assert_string_equal(kiln_program_describe(k, program)->kernel_names[0], "answer");
        kiln_close(k);
    }
    assert_answer("7", LAYER, RELOADER, "load=k.bin", "run=1");
    assert_string_equal(take_outcomes(), HIT);
}

static void assert_loads_machine_code(const char *options, const char *step, bool wanted)
{
    empty_driver_caches();
    take_tally();
    struct process process =
        assert_answer("7", LAYER, "KILN_LOG=info", RELOADER, options, step, "run=1");
    assert_string_equal(take_outcomes(), HIT);
    assert_contains(process.err, wanted ? "loaded machine code" : "loaded the binary");
}

static void nvidia_s_entries_are_complete_without_a_finisher(void **state)
{
    (void)state;
    require_nvidia();
    setenv("KILN_FINISH", "off", 1);
    write_kernel();
    empty_driver_caches();
    assert_answer("", LAYER, RELOADER, "-w", "source", "save=k.ptx");
    assert_loads_machine_code("-w", "source", true);
    assert_loads_machine_code("-w", "load=k.ptx", true);

    assert_answer("", LAYER, "CUDA_CACHE_DISABLE=1", RELOADER, "-DOTHER", "load=k.ptx");
    assert_loads_machine_code("-DOTHER", "load=k.ptx", false);

    assert_answer("", LAYER, "KILN_MACHINE_CODE=off", RELOADER, "load=k.ptx");
    assert_string_equal(take_outcomes(), UNTOUCHED);
}

/* One PTX has three cubins in the driver's cache, from before the layer's builds. */
static void nvidia_s_machine_code_is_that_of_the_build_s_options(void **state)
{
    (void)state;
    require_nvidia();
    setenv("KILN_FINISH", "off", 1);
    write_kernel();
    empty_driver_caches();
    assert_answer("", RELOADER, "source", "save=k.ptx");
    static const char *const options[] = {"-w", "-cl-nv-maxrregcount=24", "-cl-nv-opt-level=0"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        assert_answer("", RELOADER, options[i], "load=k.ptx");
    assert_answer("", LAYER, RELOADER, options[0], "load=k.ptx", options[1], "load=k.ptx",
                  options[2], "load=k.ptx");
    char **entries = find_files("cache/entries/*");
    assert_int_equal(count_files("cache/entries/*"), COUNT_OF(options));
    for (; *entries; entries++) {
        struct bytes file;
        struct entry entry;
        struct buffer code = {0};
        file.data = read_bytes(*entries, &file.size);
        assert_null(entry_decode(file, NULL, &entry));
        assert_true(record_expand(&code, entry.machine_code));
        /* A cubin has a note of its assembler's options. */
        assert_int_equal(bytes_contain(buffer_bytes(&code), "-maxrregcount 24"),
                         bytes_contain(entry.manifest, options[1]));
        write_bytes("k.cubin", code.data, code.size);
        buffer_free(&code);
    }
    take_tally();
    assert_answer("", LAYER, RELOADER, "load=k.cubin");
    assert_string_equal(take_outcomes(), UNTOUCHED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAYERED_TEST(binaries_of_one_build_share_the_code_of_their_launches),
        LAYERED_TEST(a_saved_binary_hits_at_its_first_load),
        LAYERED_TEST(another_binary_misses_and_is_explained),
        LAYERED_TEST(a_hit_gives_a_complete_binary_of_the_size_that_it_said),
        LAYERED_TEST(the_library_shares_a_binary_s_entry_with_the_layer),
        LAYERED_TEST(nvidia_s_entries_are_complete_without_a_finisher),
        LAYERED_TEST(nvidia_s_machine_code_is_that_of_the_build_s_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
