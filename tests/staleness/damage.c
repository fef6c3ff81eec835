/* Damaged entries, and drivers that refuse or spoil binaries. Most cases run twice: on a driver
 * whose entries the finisher exports, and on one whose entries are stored at once. */
#include "scenario/scenario.h"

#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/record.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *driver;

static void set_fault(const char *fault)
{
    setenv("OCL_TEST_FAULTS", text_of("%s,%s", driver, fault), 1);
}

static int enter(void **state)
{
    driver = *state;
    scratch_enter(state);
    write_kernel();
    set_fault("");
    setenv("KILN_LOG", "info", 1);
    return 0;
}

#define DRIVER_TEST(name, faults)                                                                  \
    {                                                                                              \
#name " (" faults ")", name, enter, scratch_leave, (void *)(faults)                        \
    }
#define BOTH_DRIVERS_TEST(name) DRIVER_TEST(name, "as it is"), DRIVER_TEST(name, "stranger")

struct stored {
    const char *path;
    char *data;
    size_t size;
};

/* Finishing an entry takes four processes, so each driver's first cache folder is copied. */
static struct stored store_entry(void)
{
    const char *saved = text_of("../%s", driver);
    if (!count_files(saved))
        assert_answer("7 miss", text_of("KILN_CACHE_DIR=%s", saved), FAULTS, ANSWER, "k.cl");
    assert_exit(RUN("cp", "-a", saved, "cache"), 0);
    struct stored stored = {.path = only_entry()};
    stored.data = read_bytes(stored.path, &stored.size);
    return stored;
}

static void check_repair(const char *reason)
{
    assert_contains(assert_answer("7 miss", FAULTS, ANSWER, "k.cl").err, reason);
    assert_answer("7 hit", FAULTS, ANSWER, "k.cl");
}

static void empty_or_cut_entry_is_repaired(void **state)
{
    (void)state;
    struct stored stored = store_entry();
    write_text(stored.path, "");
    check_repair("the entry is empty");
    write_bytes(stored.path, stored.data, 20);
    check_repair("the entry is cut short");
    write_bytes(stored.path, stored.data, stored.size - 1);
    check_repair("the entry is damaged");
}

static void check_cut_and_flip(struct stored stored, size_t place)
{
    for (int is_cut = 0; is_cut < 2; is_cut++) {
        stored.data[place] ^= 0x10;
        write_bytes(stored.path, stored.data, is_cut ? place : stored.size);
        struct answered answered = answer_here(KILN_CACHE_READONLY, NULL);
        assert_string_equal(answered.out, "7 miss");
        assert_contains(answered.reason, "the entry is");
        assert_lacks(answered.reason, "refused by the driver");
    }
}

/* tests/cache/format/entry.c tries every bit against the reader alone. */
static void damage_in_any_part_of_an_entry_never_reaches_the_driver(void **state)
{
    (void)state;
    struct stored stored = store_entry();
    struct bytes fields;
    assert_string_equal(answer_here(KILN_CACHE_READONLY, NULL).out, "7 hit");
    assert_null(record_open((struct bytes){stored.data, stored.size}, "KILNENTR", &fields));
    check_cut_and_flip(stored, 0);
    check_cut_and_flip(stored, (size_t)(fields.data - stored.data) - 1);
    for (struct field field; fields_next(&fields, &field);)
        check_cut_and_flip(stored,
                           (size_t)(field.value.data - stored.data) + field.value.size / 2 - 1);
    check_cut_and_flip(stored, stored.size - 1);

    stored.data[stored.size / 2] ^= 1;
    write_bytes(stored.path, stored.data, stored.size);
    check_repair("the entry is damaged");
}

static void empty_folder_pipe_or_dead_link_in_the_place_of_an_entry_is_repaired(void **state)
{
    (void)state;
    const char *path = store_entry().path;
    assert_int_equal(unlink(path), 0);
    const char *inner = text_of("%s/file", path);
    write_text(inner, "the user's");
    assert_contains(assert_answer("7 miss", FAULTS, ANSWER, "k.cl").err, "no file of Kiln's");
    assert_int_equal(unlink(inner), 0);
    check_repair("no file of Kiln's");
    assert_int_equal(unlink(path) || mkfifo(path, 0644), 0);
    check_repair("no file of Kiln's");
    assert_int_equal(unlink(path) || symlink("nowhere", path), 0);
    check_repair("miss");
    only_entry();
}

static void entry_in_a_later_format_is_replaced(void **state)
{
    (void)state;
    struct stored stored = store_entry();
    struct buffer later = {0};
    buffer_append(&later, stored.data, stored.size - DIGEST_SIZE);
    later.data[strlen("KILNENTR")] = RECORD_VERSION + 1;
    assert_true(record_seal(&later));
    write_bytes(stored.path, scratch_keep(later.data), later.size);
    check_repair("a later release's format");
}

static void sound_entry_of_another_build_is_replaced(void **state)
{
    (void)state;
    struct stored stored = store_entry();
    assert_int_equal(unlink(stored.path), 0);
    setenv("KILN_CACHE_SALT", "another build", 1);
    assert_answer("7 miss", FAULTS, ANSWER, "k.cl");
    write_bytes(only_entry(), stored.data, stored.size);
    check_repair("another build's");
}

/* The finisher gives up on such a driver, and is not asked again until a refresh. */
static void check_left_uncached(void)
{
    assert_true(cache_stats().entries == 0 && cache_stats().pending == 0);
    assert_contains(assert_answer("7 miss", FAULTS, ANSWER, "k.cl").err, "not cached");
    assert_true(cache_stats().entries == 0 && cache_stats().pending == 0);
    set_fault("");
    assert_answer("7 miss", "KILN_CACHE=refresh", FAULTS, ANSWER, "k.cl");
    assert_answer("7 hit", FAULTS, ANSWER, "k.cl");
}

static void check_refusal(const char *fault)
{
    store_entry();
    set_fault(fault);
    assert_contains(assert_answer("7 miss", FAULTS, ANSWER, "k.cl").err, "refused by the driver");
    check_left_uncached();
}

static void binary_that_is_refused_at_create_is_dropped(void **state)
{
    (void)state;
    check_refusal("reject-create");
}

static void binary_that_is_refused_at_build_is_dropped(void **state)
{
    (void)state;
    check_refusal("reject-build");
}

static void broken_export_is_not_kept(void **state)
{
    (void)state;
    set_fault("broken-export");
    assert_answer("7 miss", FAULTS, ANSWER, "k.cl");
    check_left_uncached();
}

static void export_that_is_broken_once_is_made_again(void **state)
{
    (void)state;
    write_text("once", "");
    set_fault("broken-export=once");
    assert_answer("7 miss", FAULTS, ANSWER, "k.cl");
    assert_int_equal(count_files("once"), 0);
    empty_driver_caches();
    assert_answer("7 hit", FAULTS, ANSWER, "k.cl");
}

static void broken_export_is_not_loaded_before_the_finisher_has_tried_it(void **state)
{
    (void)state;
    set_fault("broken-export");
    assert_answer("7 miss", "KILN_FINISH=off", FAULTS, ANSWER, "k.cl");
    empty_driver_caches();
    assert_answer("7 miss", "KILN_FINISH=off", FAULTS, ANSWER, "k.cl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BOTH_DRIVERS_TEST(empty_or_cut_entry_is_repaired),
        DRIVER_TEST(damage_in_any_part_of_an_entry_never_reaches_the_driver, "as it is"),
        BOTH_DRIVERS_TEST(empty_folder_pipe_or_dead_link_in_the_place_of_an_entry_is_repaired),
        BOTH_DRIVERS_TEST(entry_in_a_later_format_is_replaced),
        BOTH_DRIVERS_TEST(sound_entry_of_another_build_is_replaced),
        BOTH_DRIVERS_TEST(binary_that_is_refused_at_create_is_dropped),
        BOTH_DRIVERS_TEST(binary_that_is_refused_at_build_is_dropped),
        BOTH_DRIVERS_TEST(broken_export_is_not_kept),
        BOTH_DRIVERS_TEST(export_that_is_broken_once_is_made_again),
        BOTH_DRIVERS_TEST(broken_export_is_not_loaded_before_the_finisher_has_tried_it),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
