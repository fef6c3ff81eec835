/* Options, variables and defaults. */
#include "support/support.h"

#include "base/settings.h"

#include <stdlib.h>
#include <unistd.h>

static struct settings settings;

/* The message, or "" on success. */
static const char *resolve(const kiln_options *options)
{
    struct error error = {0};
    settings_resolve(&settings, options, &error);
    const char *text = text_of("%s", error_text(&error));
    error_clear(&error);
    return text;
}

static void cache_folder_follows_the_usual_order(void **state)
{
    (void)state;
    setenv("KILN_CACHE_DIR", "/own", 1);
    setenv("XDG_CACHE_HOME", "/xdg", 1);
    setenv("HOME", "/home/a", 1);
    resolve(KILN_OPTIONS(.cache_dir = "here"));
    assert_string_equal(settings.cache_dir, text_of("%s/here", (char *)scratch_keep(getcwd(0, 0))));
    resolve(NULL);
    assert_string_equal(settings.cache_dir, "/own");
    setenv("KILN_CACHE_DIR", "", 1);
    resolve(NULL);
    assert_string_equal(settings.cache_dir, "/xdg/kiln");
    setenv("XDG_CACHE_HOME", "relative", 1);
    resolve(NULL);
    assert_string_equal(settings.cache_dir, "/home/a/.cache/kiln");
    unsetenv("HOME");
    assert_string_equal(resolve(NULL), "");
    assert_string_equal(settings.cache_dir, "");
}

static void sizes_are_read_as_people_write_them(void **state)
{
    (void)state;
    resolve(NULL);
    assert_int_equal(settings.cache_size, UINT64_C(2) << 30);
    const struct {
        const char *text;
        uint64_t size;
    } cases[] = {{"500M", 500 << 20},      {"500m", 500 << 20},  {"1.5G", 3 << 29},
                 {"64 KiB", 65536},        {"100MB", 100 << 20}, {"12345", 12345},
                 {"1T", UINT64_C(1) << 40}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("KILN_CACHE_SIZE", cases[i].text, 1);
        assert_string_equal(resolve(NULL), "");
        assert_int_equal(settings.cache_size, cases[i].size);
    }
    const char *const wrong[] = {"0", "-1G", "big", "1,5G", "2X", "1e99", "99999999999T"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        setenv("KILN_CACHE_SIZE", wrong[i], 1);
        assert_contains(resolve(NULL), text_of("KILN_CACHE_SIZE is '%s'", wrong[i]));
    }
}

static void option_wins_over_variable(void **state)
{
    (void)state;
    setenv("KILN_CACHE", "ReadOnly", 1);
    resolve(NULL);
    assert_int_equal(settings.cache, KILN_CACHE_READONLY);
    setenv("KILN_CACHE", "of", 1);
    assert_contains(resolve(NULL), "KILN_CACHE is 'of', but must be one of on|off");
    assert_string_equal(resolve(KILN_OPTIONS(.cache = KILN_CACHE_REFRESH)), "");
    assert_int_equal(settings.cache, KILN_CACHE_REFRESH);
}

static void options_of_other_releases_are_understood(void **state)
{
    (void)state;
    kiln_options older = {.struct_size = offsetof(kiln_options, cache), .cache = KILN_CACHE_OFF};
    assert_string_equal(resolve(&older), "");
    assert_int_equal(settings.cache, KILN_CACHE_ON);

    struct {
        kiln_options known;
        long later;
    } newer = {{.struct_size = sizeof newer, .cache = KILN_CACHE_OFF}, 0};
    assert_string_equal(resolve(&newer.known), "");
    assert_int_equal(settings.cache, KILN_CACHE_OFF);
    newer.later = 1;
    assert_contains(resolve(&newer.known), "does not have");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(cache_folder_follows_the_usual_order),
        SCRATCH_TEST(sizes_are_read_as_people_write_them),
        SCRATCH_TEST(option_wins_over_variable),
        SCRATCH_TEST(options_of_other_releases_are_understood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
