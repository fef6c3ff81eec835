/* What libkiln.a shows to a program, and how that program finds its finisher. */
#include "layer/layered.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOBODY 65534
#define STATIC_ANSWER BUILD_DIR "/tests/static/program/test_static_answer"
#define FINISHER BUILD_DIR "/tests/static/program/kiln-finisher"

static void assert_same_names(const char *library)
{
    const char *stem = text_of(BUILD_DIR "/lib/%s", library);
    const char *exported = RUN(NM, "-jD", "--defined-only", text_of("%s.so", stem)).out;
    const char *global = RUN(NM, "-jg", "--defined-only", text_of("%s.a", stem)).out;
    assert_contains(exported, "kiln_");
    assert_string_equal(global, exported);
}

static void archives_define_only_what_the_shared_libraries_export(void **state)
{
    (void)state;
    assert_same_names("libkiln");
#ifdef HAS_GL
    assert_same_names("libkiln-gl");
#endif
}

static void copy_into_folder(const char *file, const char *name)
{
    assert_exit(RUN("install", "-D", file, text_of("folder/%s", name)), 0);
}

static void assert_unfinished(struct process process, const char *reason)
{
    assert_contains(process.err, "warning: a build is not cached: cannot start the finisher");
    assert_contains(process.err, "/folder/kiln-finisher");
    assert_contains(process.err, reason);
}

static void finisher_is_beside_the_program_whatever_that_is_called(void **state)
{
    (void)state;
    write_kernel();
    copy_into_folder(STATIC_ANSWER, "answer");
    copy_into_folder(FINISHER, "kiln-finisher");
    assert_int_equal(symlink("folder/answer", "link"), 0);
    assert_answer("7 miss", "bash", "-c", "exec -a elsewhere/answer ./link k.cl");
    assert_int_equal(count_files("cache/recipes/*"), 0);
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void without_a_finisher_it_warns_and_takes_one_by_name(void **state)
{
    (void)state;
    write_kernel();
    copy_into_folder(STATIC_ANSWER, "answer");
    assert_exit(RUN("cp", FINISHER, "."), 0);
    assert_unfinished(assert_answer("7 miss", "KILN_LOG=warn", "folder/answer", "k.cl"),
                      "needs a copy there");
    assert_exit(RUN("KILN_FINISHER=" FINISHER, "folder/answer", "k.cl"), 0);
    assert_int_equal(count_files("cache/recipes/*"), 0);
    assert_answer("7 hit", "folder/answer", "k.cl");
}

static void finisher_of_another_user_in_a_common_folder_is_refused(void **state)
{
    (void)state;
    write_kernel();
    copy_into_folder(STATIC_ANSWER, "answer");
    copy_into_folder(FINISHER, "kiln-finisher");
    if (geteuid() != 0 || chown("folder/kiln-finisher", NOBODY, NOBODY))
        skip_because("only root can give a file to another user");
    assert_int_equal(chmod("folder", 01777), 0);
    assert_unfinished(assert_answer("7 miss", "KILN_LOG=warn", "folder/answer", "k.cl"),
                      "another user put it there");
    assert_int_equal(count_files("cache/recipes/*"), 1);

    assert_int_equal(chown("folder/answer", NOBODY, NOBODY), 0);
    assert_exit(RUN("folder/answer", "k.cl"), 0);
    assert_int_equal(count_files("cache/recipes/*"), 0);
}

static void library_that_links_the_archive_finds_its_own_finisher(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", BUILD_DIR "/tests/test_static_host", "k.cl");
    assert_int_equal(count_files("cache/recipes/*"), 0);
    assert_answer("7 hit", BUILD_DIR "/tests/test_static_host", "k.cl");
}

static void under_the_layer_it_is_cached_once(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", LAYER, STATIC_ANSWER, "k.cl");
    assert_answer("7 hit", LAYER, STATIC_ANSWER, "k.cl");
    assert_string_equal(take_outcomes(), "0 hit, 0 missed, 0 bypassed");
    kiln_cache_stats stats = cache_stats();
    assert_true(stats.entries == 1 && stats.misses == 1 && stats.hits == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(archives_define_only_what_the_shared_libraries_export),
        SCRATCH_TEST(finisher_is_beside_the_program_whatever_that_is_called),
        SCRATCH_TEST(without_a_finisher_it_warns_and_takes_one_by_name),
        SCRATCH_TEST(finisher_of_another_user_in_a_common_folder_is_refused),
        SCRATCH_TEST(library_that_links_the_archive_finds_its_own_finisher),
        LAYERED_TEST(under_the_layer_it_is_cached_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
