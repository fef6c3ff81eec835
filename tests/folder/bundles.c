/* Bundles, and read-only folders. */
#include "cache/format/bundle.h"
#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/record.h"
#include "scenario/scenario.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void export_one(void)
{
    write_text("k.cl", "/* a trade secret */\n#define VALUE 7\n" KERNEL);
    assert_answer("7 miss", "KILN_FINISH=background", ANSWER, "k.cl");
    struct process export = RUN(KILN_PROGRAM, "cache", "export", "bundle");
    assert_exit(export, 0);
    assert_contains(export.err, "Exported 1 entry");
    remove_tree("cache");
}

static void bundle_makes_a_new_container_start_warm(void **state)
{
    (void)state;
    export_one();
    size_t size = 0;
    const char *bundle = read_bytes("bundle", &size);
    assert_false(bytes_contain((struct bytes){bundle, size}, "trade secret"));
    assert_contains(RUN(KILN_PROGRAM, "cache", "import", "bundle").err, "Imported 1 entry");
    assert_int_equal(count_files("cache/*/*"), 1);
    empty_driver_caches();
    assert_answer("7 hit", ANSWER, "k.cl");
    assert_contains(RUN("sh", "-c", "cat bundle | \"$0\" cache import -", KILN_PROGRAM).err,
                    "skipped 1 present");
}

static void damaged_or_oversized_bundle_changes_nothing(void **state)
{
    (void)state;
    export_one();
    size_t size = 0;
    char *bundle = read_bytes("bundle", &size);
    uint64_t seed = 5;
    for (int i = 0; i < 100; i++) {
        size_t place = i < 20 ? (size_t)i : random_below(&seed, size);
        bundle[place] ^= 1;
        write_bytes("damaged", bundle, i % 2 ? size : place);
        bundle[place] ^= 1;
        assert_int_equal(kiln_cache_import(NULL, "damaged", NULL), KILN_CACHE_ERROR);
        assert_contains(kiln_error(NULL), "damaged is no sound bundle");
    }
    assert_int_equal(kiln_cache_import(KILN_OPTIONS(.cache_size = 9000), "bundle", NULL),
                     KILN_CACHE_ERROR);
    assert_contains(kiln_error(NULL), "KILN_CACHE_SIZE allows 9000");
    assert_exit(RUN("KILN_CACHE=readonly", KILN_PROGRAM, "cache", "import", "bundle"), 1);
    assert_exit(RUN(KILN_PROGRAM, "cache", "import", "missing"), 1);
    assert_int_equal(access("cache", F_OK), -1);
}

static void readonly_folders_answer_behind_the_writable_one_and_stay_untouched(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", "KILN_CACHE_DIR=shipped", ANSWER, "k.cl");
    const char *listing = "ls -lR --full-time shipped";
    const char *before = RUN("sh", "-c", listing).out;
    setenv("KILN_CACHE_READONLY_DIRS", "missing::shipped", 1);
    assert_answer("7 hit", ANSWER, "k.cl");
    assert_answer("7 hit", "KILN_CACHE_DIR=/dev/null/cache", ANSWER, "k.cl");
    assert_true(cache_stats().hits == 1 && cache_stats().entries == 0);
    assert_string_equal(RUN("sh", "-c", listing).out, before);

    assert_int_equal(chmod("shipped", 0777), 0);
    assert_contains(assert_answer("7 miss", "KILN_LOG=warn", ANSWER, "k.cl").err,
                    "anyone can write");
    assert_int_equal(chmod("shipped", 0755), 0);
    remove_tree("cache");
    assert_int_equal(truncate(find_files("shipped/entries/*")[0], 100), 0);
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_answer("7 hit", ANSWER, "k.cl");
    assert_int_equal(count_files("shipped/entries/*"), 1);
}

/* The zeros have no end, so only a check on the way can stop them short of a limit. */
static void bad_bundle_is_refused_before_it_is_read_whole(void **state)
{
    (void)state;
    const char *script = "cat start /dev/zero | \"$0\" cache import -";
    write_text("start", "");
    assert_contains(RUN("sh", "-c", script, KILN_PROGRAM).err, "another kind of file");
    write_bytes("start", "KILNBNDL\1\0\0\0", 12);
    assert_contains(RUN("sh", "-c", script, KILN_PROGRAM).err, "malformed");
    write_bytes("start", "KILNBNDL\1\0\0\0\1\0\0\0\xff\0\0\0", 20);
    assert_contains(RUN("sh", "-c", script, KILN_PROGRAM).err, "is no sound bundle");
    write_bytes("start", "KILNBNDL\1\0\0\0\1\0\0\0\0\0\0\x3f", 20);
    assert_contains(RUN("KILN_CACHE_SIZE=2M", "sh", "-c", script, KILN_PROGRAM).err,
                    "needs at least 3145728 bytes");
}

static void bundle_of_several_megabytes_is_imported_whole(void **state)
{
    (void)state;
    struct buffer bundle = {0};
    bundle_begin(&bundle);
    for (int i = 0; i < 30; i++) {
        struct buffer manifest = {0}, file = {0};
        fields_add(&manifest, MANIFEST_SALT, bytes_of(text_of("%100000d", i)));
        assert_true(entry_encode(&(struct entry){.manifest = buffer_bytes(&manifest)}, &file));
        bundle_add(&bundle, buffer_bytes(&file));
        buffer_free(&manifest);
        buffer_free(&file);
    }
    assert_true(record_seal(&bundle));
    write_bytes("bundle", scratch_keep(bundle.data), bundle.size);
    assert_contains(RUN(KILN_PROGRAM, "cache", "import", "bundle").err, "Imported 30 entries");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(bundle_makes_a_new_container_start_warm),
        SCRATCH_TEST(damaged_or_oversized_bundle_changes_nothing),
        SCRATCH_TEST(readonly_folders_answer_behind_the_writable_one_and_stay_untouched),
        SCRATCH_TEST(bad_bundle_is_refused_before_it_is_read_whole),
        SCRATCH_TEST(bundle_of_several_megabytes_is_imported_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
