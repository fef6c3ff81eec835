/* Reading NVIDIA's own cache, on files that are laid out as driver 580 writes them. */
#include "support/support.h"

#include "driver/nvidia_cache.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <utime.h>

#define HEADING "//\n.version 9.0\n.target sm_90, texmode_independent\n.address_size 64"
#define PTX HEADING "\n.entry k()\n{\n\tret;\n}\n"
#define CUBIN "\177ELF for "

/* What is around the PTX in a key. */
struct surroundings {
    const char *driver_and_chip, *options;
};
static const struct surroundings own = {"Jul  7 202612:14:08HOST64sm_90", " -pic=false"};

static uint64_t fnv_1a(struct bytes bytes)
{
    uint64_t hash = 14695981039346656037U;
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ (unsigned char)bytes.data[i]) * 1099511628211U;
    return hash;
}

/* Returns the file's path. */
static const char *store(struct surroundings around, const char *ptx, const char *value)
{
    struct buffer key = {0}, file = {0};
    buffer_format(&key, "%s%s%c%s", around.driver_and_chip, ptx, '\0', around.options);
    uint64_t numbers[] = {htole64(key.size), htole64(strlen(value)),
                          htole64(fnv_1a(bytes_of(value)))};
    buffer_append(&file, "A\0\0", 4);
    buffer_append(&file, numbers, sizeof numbers);
    buffer_add(&file, buffer_bytes(&key));
    buffer_add_text(&file, value);
    const char *name = text_of("%016" PRIx64, fnv_1a(buffer_bytes(&key)));
    const char *path =
        text_of("%s/%c/%c/%s", getenv("CUDA_CACHE_PATH"), name[0], name[1], name + 2);
    write_bytes(path, file.data, file.size);
    write_text(text_of("%s/index", getenv("CUDA_CACHE_PATH")), "");
    buffer_free(&key);
    buffer_free(&file);
    return path;
}

static const char *probe_named(const char *name)
{
    struct buffer probe = {0};
    assert_true(nvidia_code_cache.write_probe(bytes_of(PTX), name, &probe));
    return scratch_keep(probe.data);
}

/* The cubin of PTX for the process that built the probe `own`, or "" */
static const char *look_up(void)
{
    struct buffer pattern = {0}, code = {0};
    bool found = nvidia_code_cache.learn(bytes_of(probe_named("own")), &pattern) &&
                 nvidia_code_cache.find(buffer_bytes(&pattern), bytes_of(PTX), &code);
    const char *text = text_of("%s", found ? code.data : "");
    buffer_free(&pattern);
    buffer_free(&code);
    return text;
}

static int enter(void **state)
{
    return scratch_enter(state) || setenv("CUDA_CACHE_PATH", ".nv/ComputeCache", 1);
}

static void only_the_cubin_of_the_probe_s_driver_chip_and_options_is_taken(void **state)
{
    (void)state;
    const struct surroundings others[] = {{"Jan  2 202609:00:00HOST64sm_90", own.options},
                                          {"Jul  7 202612:14:08HOST64sm_80", own.options},
                                          {own.driver_and_chip, " --opt-level 0 -pic=false"}};
    assert_string_equal(look_up(), "");
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        store(others[i], probe_named(text_of("other%zu", i)), CUBIN "a probe");
        store(others[i], PTX, CUBIN "another process");
    }
    assert_string_equal(look_up(), "");
    store(own, probe_named("own"), CUBIN "a probe");
    for (int i = 0; i < 600; i++)
        store(own, text_of(PTX "// %d\n", i), CUBIN "another program");
    assert_string_equal(look_up(), "");

    assert_int_equal(utime(store(own, PTX, CUBIN "this one"), &(struct utimbuf){1, 1}), 0);
    assert_string_equal(look_up(), CUBIN "this one");
    unsetenv("CUDA_CACHE_PATH");
    setenv("HOME", ".", 1);
    assert_string_equal(look_up(), CUBIN "this one");
}

static void a_short_or_damaged_file_is_not_taken(void **state)
{
    (void)state;
    store(own, probe_named("own"), CUBIN "a probe");
    size_t size;
    const char *path = store(own, PTX, CUBIN "this one");
    char *whole = read_bytes(path, &size);
    /* The version is not read. */
    for (size_t i = 4; i < size; i++) {
        write_bytes(path, whole, i);
        assert_string_equal(look_up(), "");
        whole[i] ^= 1;
        write_bytes(path, whole, size);
        assert_string_equal(look_up(), "");
        whole[i] ^= 1;
    }
    write_bytes(path, whole, size);
    assert_string_equal(look_up(), CUBIN "this one");
    store(own, PTX, "no cubin");
    assert_string_equal(look_up(), "");
}

static void the_finisher_takes_a_cubin_only_if_it_is_the_only_one(void **state)
{
    (void)state;
    struct buffer code = {0};
    setenv("CUDA_CACHE_PATH", ".", 1);
    store(own, probe_named("own"), CUBIN "a probe");
    store(own, PTX, CUBIN "this one");
    assert_true(driver_nvidia.find_machine_code(bytes_of(PTX), &code));
    assert_string_equal(code.data, CUBIN "this one");
    store((struct surroundings){own.driver_and_chip, ""}, PTX, CUBIN "other options");
    assert_false(driver_nvidia.find_machine_code(bytes_of(PTX), &code));
    buffer_free(&code);
}

static void ptx_is_told_from_cubins_and_objects(void **state)
{
    (void)state;
    static const char cubin[] = "\177ELF\2\1\1\0" PTX, object[] = "BC\xc0\xde\x35\x14\0" PTX;
    assert_true(driver_nvidia.lacks_machine_code(bytes_of(PTX)));
    assert_false(driver_nvidia.lacks_machine_code((struct bytes){cubin, sizeof cubin}));
    assert_false(driver_nvidia.lacks_machine_code((struct bytes){object, sizeof object}));
}

#define CACHE_TEST(name) cmocka_unit_test_setup_teardown(name, enter, scratch_leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CACHE_TEST(only_the_cubin_of_the_probe_s_driver_chip_and_options_is_taken),
        CACHE_TEST(a_short_or_damaged_file_is_not_taken),
        CACHE_TEST(the_finisher_takes_a_cubin_only_if_it_is_the_only_one),
        CACHE_TEST(ptx_is_told_from_cubins_and_objects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
