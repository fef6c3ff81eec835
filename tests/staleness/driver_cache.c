/* A driver's own stale cache reaches neither a user nor an entry. The header chooses the kernel's
 * name, so nothing has to run. */
#include "layer/layered.h"

#include <stdlib.h>

/* Rusticl's cache overlooks a header that needs no -I, and Intel's one that is spelled like this.
 */
#define INCLUDE "#  include \"name.h\"\n"

static void name_kernel(const char *name)
{
    write_text("name.h", text_of("#define NAME %s\n", name));
}

/* Mesa writes its cache on a thread, which a program as short as this may end too early. */
static void fill_driver_cache_without_kiln(void)
{
    for (int i = 0; i < 3; i++)
        assert_answer("one", PLAIN, "name");
}

static bool is_stale_without_kiln(void)
{
    name_kernel("one");
    fill_driver_cache_without_kiln();
    name_kernel("two");
    return strcmp(RUN(PLAIN, "name").out, "one") == 0;
}

/* These tests would prove nothing where the driver is right by itself. */
static void start_with_stale_driver_cache(void)
{
    static enum {
        UNTRIED,
        STALE,
        SOUND
    } driver;
    write_text("k.cl", INCLUDE NAMED_KERNEL);
    if (driver == UNTRIED) {
        /* Debian 12's Rusticl and Intel GPU driver are known to be stale, and must not be skipped.
         */
        bool is_known = strstr(platform_name(), "driver 22.") != NULL;
        for (int tries = is_known ? 10 : 1; tries && driver != STALE; tries--) {
            empty_driver_caches();
            driver = is_stale_without_kiln() ? STALE : SOUND;
        }
        assert_true(driver == STALE || !is_known);
    }
    if (driver == SOUND)
        skip_because("this driver's own cache is not stale after a header is edited");
    name_kernel("one");
}

static void library_gets_and_stores_the_edited_header(void **state)
{
    (void)state;
    start_with_stale_driver_cache();
    empty_driver_caches();
    assert_answer("one miss", NAMES, "");
    name_kernel("two");
    assert_answer("two miss", NAMES, "");
    empty_driver_caches();
    assert_answer("two hit", NAMES, "");
}

static void build_that_is_not_cached_gets_the_edited_header(void **state)
{
    (void)state;
    start_with_stale_driver_cache();
    const char *const cases[][2] = {
        {"KILN_CACHE=off", INCLUDE NAMED_KERNEL},
        {"KILN_CACHE=on", "#define NOW __TIME__\n" INCLUDE NAMED_KERNEL},
        {"KILN_CACHE=on", "#define TEXT(a) #a\n#define PATH(a, b) TEXT(a##b.h)\n"
                          "#  include PATH(na, me)\n" NAMED_KERNEL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("k.cl", cases[i][1]);
        name_kernel("one");
        assert_answer("one bypass", cases[i][0], NAMES, "");
        name_kernel("two");
        assert_answer("two bypass", cases[i][0], NAMES, "");
    }
}

static void layer_gets_and_stores_the_edited_header(void **state)
{
    (void)state;
    start_with_stale_driver_cache();
    empty_driver_caches();
    fill_driver_cache_without_kiln();
    assert_answer("one", LAYER, PLAIN, "name");
    name_kernel("two");
    assert_answer("two", LAYER, PLAIN, "name");
    empty_driver_caches();
    assert_answer("two", LAYER, PLAIN, "name");
    assert_string_equal(take_outcomes(), "1 hit, 2 missed, 0 bypassed");
}

/* After a broken export the finisher compiles for itself, here twice for the same source. */
static void finisher_stores_the_edited_header(void **state)
{
    (void)state;
    start_with_stale_driver_cache();
    setenv("OCL_TEST_FAULTS", "broken-export=once", 1);
    const char *const names[] = {"one", "two"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        name_kernel(names[i]);
        write_text("once", "");
        assert_answer(text_of("%s miss", names[i]), FAULTS, NAMES, "");
        assert_int_equal(count_files("once"), 0);
        assert_answer(text_of("%s hit", names[i]), FAULTS, NAMES, "");
    }
}

static void header_that_was_different_during_a_build_does_not_come_back(void **state)
{
    (void)state;
    start_with_stale_driver_cache();
    empty_driver_caches();
    write_text("one.h", "#define NAME one\n");
    write_text("two.h", "#define NAME two\n");
    assert_answer("two miss", FAULTS,
                  "OCL_TEST_FAULTS=before-build=cp two.h name.h,after-build=cp one.h name.h", NAMES,
                  "");
    assert_answer("one miss", NAMES, "");
    assert_answer("one hit", NAMES, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAYERED_TEST(library_gets_and_stores_the_edited_header),
        LAYERED_TEST(build_that_is_not_cached_gets_the_edited_header),
        LAYERED_TEST(layer_gets_and_stores_the_edited_header),
        LAYERED_TEST(finisher_stores_the_edited_header),
        LAYERED_TEST(header_that_was_different_during_a_build_does_not_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
