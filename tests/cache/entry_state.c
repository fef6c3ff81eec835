/* An entry's state follows its files and its compile lock. */
#include "support/support.h"

#include "cache/store/entry_state.h"
#include "cache/store/lock.h"
#include "cache/store/space.h"

#include <fcntl.h>
#include <time.h>

static const struct digest key = {{1}}, other_key = {{2}};

static struct store open_store(void)
{
    static struct settings settings;
    struct error error = {0};
    struct store store;
    assert_int_equal(settings_resolve(&settings, NULL, &error), 0);
    assert_int_equal(store_open(&store, &settings, STORE_CREATE, &error), 0);
    return store;
}

static void put(const struct store *store, enum store_area area)
{
    struct error error = {0};
    assert_int_equal(space_put(store, area, &key, bytes_of("contents"), &error), 0);
}

static void age_failure(const struct store *store, time_t seconds)
{
    struct timespec then = {.tv_sec = time(NULL) - seconds};
    assert_int_equal(utimensat(store->folder, store_path(AREA_FAILURES, &key).text,
                               (struct timespec[]){then, then}, 0),
                     0);
}

static void entry_is_built_then_pending_then_finished(void **state)
{
    (void)state;
    struct store store = open_store();
    struct lock lock;
    assert_int_equal(entry_state(&store, &key), ENTRY_ABSENT);

    assert_int_equal(lock_take(&lock, &store, LOCK_COMPILE, &key, 0), LOCK_TAKEN);
    assert_int_equal(entry_state(&store, &key), ENTRY_BEING_BUILT);
    assert_int_equal(entry_state(&store, &other_key), ENTRY_ABSENT);
    assert_int_equal(entry_state_in_build(&store, &other_key, &key), ENTRY_BEING_BUILT);
    put(&store, AREA_ENTRIES);
    assert_int_equal(entry_state(&store, &key), ENTRY_BEING_BUILT);

    put(&store, AREA_RECIPES);
    assert_int_equal(entry_state(&store, &key), ENTRY_PENDING);
    lock_release(&lock);
    assert_int_equal(entry_state(&store, &key), ENTRY_PENDING);

    space_remove(&store, AREA_RECIPES, &key);
    assert_int_equal(entry_state(&store, &key), ENTRY_FINISHED);
    store_close(&store);
}

static void lasting_failure_is_forgotten_after_a_day(void **state)
{
    (void)state;
    struct store store = open_store();
    entry_record_failure(&store, &key, FAILURE_LASTING, "it crashed");
    age_failure(&store, (time_t)23 * 3600);
    assert_int_equal(entry_state(&store, &key), ENTRY_FAILED);
    age_failure(&store, (time_t)25 * 3600);
    assert_int_equal(entry_state(&store, &key), ENTRY_ABSENT);
    store_close(&store);
}

static void temporary_failure_only_delays_the_next_attempt(void **state)
{
    (void)state;
    struct store store = open_store();
    entry_record_failure(&store, &key, FAILURE_TEMPORARY, "the device is busy");
    assert_int_equal(entry_state(&store, &key), ENTRY_POSTPONED);
    assert_true(entry_is_backing_off(&store, &key));
    age_failure(&store, 700);
    assert_false(entry_is_backing_off(&store, &key));
    store_close(&store);
}

static void passing_failure_delays_nothing_and_counts_for_an_hour(void **state)
{
    (void)state;
    struct store store = open_store();
    entry_record_failure(&store, &key, FAILURE_PASSING, "a header changed");
    assert_int_equal(entry_state(&store, &key), ENTRY_POSTPONED);
    assert_false(entry_is_backing_off(&store, &key));
    age_failure(&store, 3700);
    assert_int_equal(entry_state(&store, &key), ENTRY_ABSENT);
    store_close(&store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(entry_is_built_then_pending_then_finished),
        SCRATCH_TEST(lasting_failure_is_forgotten_after_a_day),
        SCRATCH_TEST(temporary_failure_only_delays_the_next_attempt),
        SCRATCH_TEST(passing_failure_delays_nothing_and_counts_for_an_hour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
