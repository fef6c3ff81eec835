/* Entries are code: which folders are trusted, and what a setuid program ignores. */
#include "surroundings/surroundings.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOBODY 65534
#define SHOW_SETTINGS BUILD_DIR "/tests/test_show_settings"

static void fill_cache(void)
{
    write_kernel();
    assert_answer("7 miss", ANSWER, "k.cl");
}

static void default_folder_is_private_and_tagged(void **state)
{
    (void)state;
    unsetenv("KILN_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", scratch_keep(getcwd(NULL, 0)), 1);
    fill_cache();
    assert_int_equal(mode_of(".cache"), 0700);
    assert_int_equal(mode_of(".cache/kiln"), 0700);
    const char signature[] = "Signature: 8a477f597d28d172789f06886806bc55";
    assert_memory_equal(read_bytes(".cache/kiln/CACHEDIR.TAG", NULL), signature,
                        sizeof signature - 1);
}

static void folder_that_anyone_can_write_is_neither_read_nor_written(void **state)
{
    (void)state;
    fill_cache();
    assert_int_equal(chmod("cache", 01777), 0);
    assert_answer("7 bypass", ANSWER, "k.cl");
    assert_answer("7 bypass", "KILN_CACHE=readonly", ANSWER, "k.cl");
    assert_one_warning("anyone can write", "KILN_CACHE_GROUP=on", TWO_PROGRAMS);
    assert_int_equal(count_files("cache/entries/*") + count_files("cache/recipes/*"), 1);
}

static void folder_that_the_group_can_write_needs_consent(void **state)
{
    (void)state;
    setenv("KILN_CACHE_GROUP", "on", 1);
    fill_cache();
    assert_int_equal(mode_of("cache"), 02770);
    assert_int_equal(mode_of(only_entry()), 0664);
    assert_answer("7 hit", ANSWER, "k.cl");
    unsetenv("KILN_CACHE_GROUP");
    assert_contains(assert_answer("7 bypass", "KILN_LOG=warn", ANSWER, "k.cl").err,
                    "KILN_CACHE_GROUP=on");
}

static void folder_of_another_user_or_group_is_refused(void **state)
{
    (void)state;
    fill_cache();
    if (geteuid() != 0 || chown("cache", NOBODY, NOBODY))
        skip_because("only root can give a folder away");
    assert_contains(assert_answer("7 bypass", "KILN_LOG=warn", ANSWER, "k.cl").err,
                    "another user's");
    assert_int_equal(chown("cache", 0, NOBODY) || chmod("cache", 0770), 0);
    assert_answer("7 bypass", "KILN_CACHE_GROUP=on", ANSWER, "k.cl");
}

static void copy_with_identity(const char *program, const char *copy, mode_t bit)
{
    assert_exit(RUN("cp", program, copy), 0);
    if (geteuid() != 0 || chown(copy, NOBODY, NOBODY))
        skip_because("only root can make a program setuid or setgid for another");
    assert_int_equal(chmod(copy, 0755 | bit), 0);
}

static void require_raised_programs(void)
{
    copy_with_identity(SHOW_SETTINGS, "settings", S_ISUID);
    if (strstr(RUN("./settings").out, "plain"))
        skip_because("the setuid bit has no effect here");
}

static void setuid_program_ignores_the_variables(void **state)
{
    (void)state;
    require_raised_programs();
    const char *const variables[] = {"KILN_CACHE_DIR", "XDG_CACHE_HOME", "HOME",
                                     "KILN_FINISHER",  "KILN_TRACE",     "KILN_CACHE_SALT"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        setenv(variables[i], "/x", 1);
    setenv("KILN_CACHE_GROUP", "on", 1);
    assert_answer("plain: folder=/x finisher=/x trace=/x salt=/x group=1 starts=1", SHOW_SETTINGS);
    assert_answer("raised: folder= finisher= trace= salt= group=0 starts=0", "./settings");
}

static void setgid_program_builds_without_the_caller_s_cache(void **state)
{
    (void)state;
    require_raised_programs();
    copy_with_identity(HABIT, "habit", S_ISGID);
    assert_answer("1 compiled, 0 hit", HABIT, "hasty", "1");
    assert_answer("0 compiled, 1 hit", HABIT, "hasty", "1");
    struct process raised = assert_answer("1 compiled, 0 hit", "KILN_LOG=info", "KILN_TRACE=trace",
                                          "KILN_DEVICE=none such", "./habit", "hasty", "1");
    assert_lacks(raised.err, "kiln:");
    assert_int_equal(count_files("trace"), 0);
    assert_true(cache_stats().misses == 1 && cache_stats().bypassed == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(default_folder_is_private_and_tagged),
        SCRATCH_TEST(folder_that_anyone_can_write_is_neither_read_nor_written),
        SCRATCH_TEST(folder_that_the_group_can_write_needs_consent),
        SCRATCH_TEST(folder_of_another_user_or_group_is_refused),
        SCRATCH_TEST(setuid_program_ignores_the_variables),
        SCRATCH_TEST(setgid_program_builds_without_the_caller_s_cache),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
