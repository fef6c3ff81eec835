/* What finds a stored thing again: keys, file names, and the lists that a stored place is in. */
#include "stored/describe.h"
#include "stored/requests.h"

#include "algo/filter/tuned.h"
#include "algo/matrix/tuned.h"
#include "runtime/program/fingerprint.h"

#include <stdlib.h>

/* Each fingerprint is the key that 0.1.0 gives, so that its tunings are found. */
static void key_and_fingerprint_are_fixed_for_each_family_of_drivers(void **state)
{
    (void)state;
    static const struct {
        const char *vendor, *platform, *variable, *value, *fingerprint, *key;
    } families[] = {
        {"Fixed platform", "OpenCL 3.0 PoCL imitation", "POCL_EXTRA_BUILD_FLAGS", "-DEXTRA",
         SOURCE_FINGERPRINT, SOURCE_KEY},
        {"NVIDIA", "OpenCL 3.0 CUDA imitation", "CUDA_FORCE_PTX_JIT", "1",
         "8f89a98c4c4b148cd9c5d5d749d92783178b192b7023d5e3dd1c12e3747a8bc7",
         "2bab121e17a92f18e9883dbec7d48ebfacdf71a185e2a608c3bf2888722899a2"},
        /* Its key has every library that the driver links, and so depends on the sanitizers. */
        {"Fixed platform", "OpenCL 3.0 of a stranger", "IGC_EnableDPEmulation", "1",
         "aa9a1685258acbb3c60ae12feeda3f975e8395c010732a73637ff25343f421e1", NULL},
    };
    unsetenv("POCL_EXTRA_BUILD_FLAGS");
    setenv("POCL_DEBUG", "0", 1);            /* changes no code */
    setenv("IGC_EnableDPEmulation", "1", 1); /* is nothing to the first two */
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        setenv("OCL_TEST_VENDOR", families[i].vendor, 1);
        setenv("OCL_TEST_PLATFORM", families[i].platform, 1);
        setenv(families[i].variable, families[i].value, 1);
        char key[65], fingerprint[65];
        kiln *k = fixed_open();
        kiln_program_key(k, source_request(), key);
        program_fingerprint(k, source_request(), fingerprint);
        fixed_close(k);
        unsetenv(families[i].variable);
        assert_string_equal(fingerprint, families[i].fingerprint);
        assert_string_not_equal(key, fingerprint);
        if (families[i].key)
            assert_string_equal(key, families[i].key);
    }
}

static const char *read_tuning(kiln *k, const char *subject)
{
    char text[16];
    return kiln_tuning_read(k, subject, text, sizeof text) ? text_of("%s", text) : "nothing";
}

static void own_tuner_finds_what_it_filed_under_a_key_of_0_1_0(void **state)
{
    (void)state;
    char key[65], other[65];
    kiln *k = fixed_open(), *sibling = kiln_trial_sibling(k);
    assert_true(kiln_tuning_write(k, SOURCE_FINGERPRINT, "alone"));
    assert_true(kiln_tuning_write(k, "a" SOURCE_FINGERPRINT SOURCE_FINGERPRINT "0", "twice"));
    kiln_program_key(sibling, source_request(), key);
    kiln_program_key(sibling, KILN_PROGRAM_OPTIONS(.source = "/* another */"), other);
    fixed_close(sibling);
    assert_string_equal(read_tuning(k, key), "alone");
    assert_string_equal(read_tuning(k, text_of("a%s%s0", key, key)), "twice");
    assert_string_equal(read_tuning(k, text_of("b%s%s0", key, key)), "nothing");
    assert_string_equal(read_tuning(k, other), "nothing");

    assert_true(kiln_tuning_write(k, key, "newer"));
    assert_string_equal(read_tuning(k, key), "newer");
    assert_string_equal(read_tuning(k, SOURCE_FINGERPRINT), "alone");
    fixed_close(k);
}

static void assert_first_version(const char *pattern, const char *magic)
{
    assert_int_equal(count_files(pattern), 1);
    struct bytes file = bytes_in(find_files(pattern)[0]);
    assert_true(bytes_start_with(file, magic));
    assert_memory_equal(file.data + strlen(magic), "\1\0\0\0", 4);
}

/* Earlier releases take any other version under these names for a fault, and remove it. */
static void files_keep_their_names_and_their_version(void **state)
{
    (void)state;
    kiln *k = fixed_open();
    kiln_program_create(k, source_request());
    assert_true(kiln_tuning_write(k, "a user's subject", ""));
    assert_first_version("cache/recipes/" SOURCE_KEY ".recipe", "KILNRCPE");
    fixed_close(k);
    assert_first_version("cache/entries/" SOURCE_KEY ".entry", "KILNENTR");
    assert_first_version("cache/history/" SOURCE_KEY ".history", "KILNRCPE");
    assert_first_version(
        "cache/tunings/c7605ee0153cdf7676375d30f8524ba724a446df9422075e66302820448c1dcb.tuning",
        "KILNTUNE");
}

static void add_candidates(struct buffer *text, const char *device)
{
    const struct tuning_case *const families[] = {filter_cases, matrix_cases};
    kiln *k = fixed_open();
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const struct tuning_case *own = families[i]; own->name; own++) {
            struct buffer labels = {0};
            own->list(k, own, &labels);
            /* A new default may stand before the released list. */
            const char *lists[] = {buffer_text(&labels), strchr(buffer_text(&labels), '\n') + 1};
            for (size_t j = 0; j < COUNT_OF(lists); j++)
                buffer_format(text, "\n%s on a %s\n%s", own->name, device, lists[j]);
            buffer_free(&labels);
        }
    }
    fixed_close(k);
}

static void cases_keep_their_names_and_candidates(void **state)
{
    (void)state;
    struct buffer text = {0};
    add_candidates(&text, "GPU");
    setenv("OCL_TEST_CPU", "1", 1);
    add_candidates(&text, "CPU");
    const char *found = text_of("%s\n", buffer_text(&text));
    buffer_free(&text);
    const char *recorded = read_bytes(SOURCE_DIR "/tests/stored/candidates.txt", NULL), *end;
    size_t count = 0;
    for (const char *list = strstr(recorded, "\n\n"); (end = strstr(list + 1, "\n\n"));
         list = end) {
        assert_contains(found, text_of("%.*s\n", (int)(end - list), list + 1));
        count++;
    }
    assert_true(count >= 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXED_TEST(key_and_fingerprint_are_fixed_for_each_family_of_drivers),
        FIXED_TEST(own_tuner_finds_what_it_filed_under_a_key_of_0_1_0),
        FIXED_TEST(files_keep_their_names_and_their_version),
        FIXED_TEST(cases_keep_their_names_and_candidates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
