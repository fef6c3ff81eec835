/* kiln cache list, show, verify, prune and clear. */
#include "scenario/scenario.h"

#include "cache/format/entry.h"
#include "cache/format/record.h"
#include "cache/store/store.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* An entry of one block that was last used some days ago. Returns its path. */
static const char *plant(const char *name, int days)
{
    struct buffer frame = {0}, file = {0};
    assert_true(record_compress(&frame, bytes_of("code"), COMPRESS_QUICKLY));
    struct entry entry = {.manifest = bytes_of(name),
                          .name = bytes_of(name),
                          .binary = buffer_bytes(&frame),
                          .flags = ENTRY_PROVEN};
    assert_true(entry_encode(&entry, &file));
    struct digest key = digest_of(entry.manifest);
    const char *path = text_of("cache/%s", store_path(AREA_ENTRIES, &key).text);
    write_bytes(path, file.data, file.size);
    struct timespec used = {.tv_sec = time(NULL) - (time_t)days * 24 * 3600};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){used, used}, 0), 0);
    buffer_free(&frame);
    buffer_free(&file);
    return path;
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static void list_and_show_tell_what_went_in(void **state)
{
    (void)state;
    write_text("k.cl", "#include \"value.h\"\n" KERNEL);
    write_text("value.h", "#define VALUE 7\n");
    assert_answer("7 miss", ANSWER, "k.cl", "-DN=3");
    const char *key = text_of("%.12s", strrchr(only_entry(), '/') + 1);
    plant("old \"\xff\".cl", 3);
    const char *list = RUN(KILN_PROGRAM, "cache", "list").out;
    assert_contains(strstr(list, key), "old \"");
    assert_contains(list, "k.cl on ");
    assert_contains(RUN(KILN_PROGRAM, "cache", "list", "--json").out, "\"old \\\"?\\\".cl\"");

    const char *shown = RUN(KILN_PROGRAM, "cache", "show", key).out;
    assert_contains(shown, "Option     -DN=3\n");
    assert_contains(shown, "Include    value.h\n");
    assert_contains(shown, "Kernel     answer(int* out)\n");
    assert_string_equal(RUN(KILN_PROGRAM, "cache", "show", "k.cl").out, shown);
    const char *json = RUN(KILN_PROGRAM, "cache", "show", "k.cl", "--json").out;
    assert_contains(json, text_of("[\n  {\n    \"key\": \"%s", key));
    assert_contains(json, "Include    value.h\\n");
    assert_lacks(json, "old");
    assert_exit(RUN(KILN_PROGRAM, "cache", "show", "other.cl"), 1);
    assert_exit(RUN(KILN_PROGRAM, "cache", "show", "other.cl", "--json"), 1);
    assert_exit(RUN(KILN_PROGRAM, "cache", "show"), 2);
}

static void verify_reports_and_removes_the_faulty(void **state)
{
    (void)state;
    const char *sound = plant("sound", 0), *cut = plant("cut", 0);
    assert_exit(RUN(KILN_PROGRAM, "cache", "verify"), 0);
    assert_int_equal(truncate(cut, 60), 0);
    assert_exit(RUN("KILN_CACHE=readonly", KILN_PROGRAM, "cache", "verify"), 1);
    assert_true(exists(cut));
    struct process verify = RUN(KILN_PROGRAM, "cache", "verify");
    assert_exit(verify, 1);
    assert_contains(verify.out, " is damaged\n1 sound, 1 faulty\n");
    assert_true(exists(sound) && !exists(cut));
}

static void prune_goes_by_age_and_then_by_use(void **state)
{
    (void)state;
    const char *paths[] = {plant("a", 40), plant("b", 3), plant("c", 2), plant("d", 1)};
    assert_contains(RUN(KILN_PROGRAM, "cache", "prune").out, "Removed 0 entries");
    assert_contains(RUN(KILN_PROGRAM, "cache", "prune", "--max-age", "30").out, "Removed 1 entry");
    assert_true(!exists(paths[0]) && exists(paths[1]));
    assert_exit(RUN(KILN_PROGRAM, "cache", "prune", "--max-size", "16K"), 0);
    assert_true(!exists(paths[1]) && exists(paths[2]) && exists(paths[3]));
    assert_exit(RUN(KILN_PROGRAM, "cache", "prune", "--max-size", "much"), 2);
    assert_exit(RUN(KILN_PROGRAM, "cache", "prune", "--max-age", "-1"), 2);
}

static void clear_removes_only_kiln_s_own_files(void **state)
{
    (void)state;
    assert_exit(RUN(KILN_PROGRAM, "cache", "clear"), 0);
    assert_false(exists("cache"));
    write_kernel();
    assert_answer("7 miss", ANSWER, "k.cl");
    const char *const theirs[] = {"cache/notes.txt", "cache/entries/mine.entry", "cache/tmp/draft",
                                  "outside"};
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        write_text(theirs[i], "keep");
    const char *link_path = plant("link", 0);
    assert_int_equal(unlink(link_path) || symlink("../../outside", link_path), 0);

    assert_contains(RUN(KILN_PROGRAM, "cache", "clear").out, "Removed 2 entries");
    kiln_cache_stats stats = cache_stats();
    assert_true(stats.entries == 0 && stats.bytes == 0 && stats.misses == 0);
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        assert_string_equal(read_bytes(theirs[i], NULL), "keep");
}

static void user_s_files_with_kiln_s_names_are_left_alone(void **state)
{
    (void)state;
    write_kernel();
    assert_int_equal(mkdir("cache", 0700) || symlink("nowhere", "cache/CACHEDIR.TAG"), 0);
    const char *const theirs[] = {"cache/counters", "cache/locks",
                                  text_of("cache/entries/%064d.entry/notes", 0),
                                  text_of("cache/tmp/%064d.notes-of-the-day", 0)};
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        write_text(theirs[i], "visitors=1234567");
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_answer("7 hit", ANSWER, "k.cl");
    assert_contains(RUN(KILN_PROGRAM, "cache", "stats").err, "counters is not Kiln's");
    assert_int_equal(cache_stats().hits, 0);
    assert_exit(RUN(KILN_PROGRAM, "cache", "verify"), 0);
    assert_contains(RUN(KILN_PROGRAM, "cache", "clear").out, "Removed 1 entry");
    for (size_t i = 0; i < COUNT_OF(theirs); i++)
        assert_string_equal(read_bytes(theirs[i], NULL), "visitors=1234567");
    assert_string_equal(RUN("readlink", "cache/CACHEDIR.TAG").out, "nowhere\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(list_and_show_tell_what_went_in),
        SCRATCH_TEST(verify_reports_and_removes_the_faulty),
        SCRATCH_TEST(prune_goes_by_age_and_then_by_use),
        SCRATCH_TEST(clear_removes_only_kiln_s_own_files),
        SCRATCH_TEST(user_s_files_with_kiln_s_names_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
