/* What finds a stored thing again: keys, file names, and the lists that a stored place is in. */
#include "stored/describe.h"
#include "stored/requests.h"

#include "algo/tune/tuner.h"

#include <stdlib.h>

static void key_is_fixed_for_each_family_of_drivers(void **state)
{
    (void)state;
    static const struct {
        const char *platform, *key;
    } families[] = {
        {"OpenCL 3.0 PoCL imitation", SOURCE_KEY},
        {"OpenCL 3.0 CUDA imitation",
         "9f488a0440c4a6571f46c23919251f7436056ccf695922a72971b980d4de003e"},
        {"OpenCL 3.0 of a stranger",
         "aa9a1685258acbb3c60ae12feeda3f975e8395c010732a73637ff25343f421e1"},
    };
    /* One for each family that changes code, and one that does not. */
    setenv("CUDA_FORCE_PTX_JIT", "1", 1);
    setenv("IGC_EnableDPEmulation", "1", 1);
    setenv("POCL_DEBUG", "0", 1);
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        setenv("OCL_TEST_PLATFORM", families[i].platform, 1);
        char key[65];
        kiln *k = fixed_open();
        kiln_program_key(k, source_request(), key);
        fixed_close(k);
        assert_string_equal(key, families[i].key);
    }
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
    const struct tuning_case *const families[] = {filter_cases, solve_cases};
    kiln *k = fixed_open();
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        for (const struct tuning_case *own = families[i]; own->name; own++) {
            buffer_format(text, "\n%s on a %s\n", own->name, device);
            own->family->list(k, own, text);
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
        FIXED_TEST(key_is_fixed_for_each_family_of_drivers),
        FIXED_TEST(files_keep_their_names_and_their_version),
        FIXED_TEST(cases_keep_their_names_and_candidates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
