/* The size limit, and the order of eviction. */
#include "surroundings/surroundings.h"

#include "cache/store/counters.h"
#include "cache/store/space.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define BLOCK UINT64_C(4096)
#define LIMIT (64 * BLOCK)
#define WRITERS 8

static const char filler[8 * BLOCK];
static uint64_t measured;

static int add_file(const char *path, const struct stat *status, int kind)
{
    (void)path;
    if (kind == FTW_F)
        measured += ((uint64_t)status->st_size + BLOCK - 1) / BLOCK * BLOCK;
    return 0;
}

/* Of every file in the folder, whatever it is for. */
static uint64_t space_in_use(void)
{
    measured = 0;
    assert_int_equal(ftw("cache", add_file, 8), 0);
    return measured;
}

static struct store open_store(void)
{
    static struct settings settings;
    struct error error = {0};
    struct store store;
    assert_int_equal(settings_resolve(&settings, KILN_OPTIONS(.cache_size = LIMIT), &error), 0);
    assert_int_equal(store_open(&store, &settings, STORE_CREATE, &error), 0);
    return store;
}

static struct digest key_of(uint64_t number)
{
    return digest_of((struct bytes){(const char *)&number, sizeof number});
}

static cl_int put(const struct store *store, enum store_area area, uint64_t number, size_t size)
{
    struct error error = {0};
    struct digest key = key_of(number);
    cl_int status = space_put(store, area, &key, (struct bytes){filler, size}, &error);
    error_clear(&error);
    return status;
}

static pid_t start_writer(const struct store *store, uint64_t seed)
{
    static const enum store_area areas[] = {AREA_ENTRIES, AREA_RECIPES, AREA_FAILURES};
    pid_t writer = fork();
    assert_true(writer >= 0);
    if (writer)
        return writer;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;) {
        enum store_area area = areas[random_below(&seed, COUNT_OF(areas))];
        uint64_t number = random_below(&seed, 20);
        struct digest key = key_of(number);
        if (random_below(&seed, 4) == 0)
            space_remove(store, area, &key);
        else
            put(store, area, number, random_below(&seed, sizeof filler));
    }
}

static void signal_and_await(pid_t writer, int number)
{
    int status = 0;
    kill(writer, number);
    assert_int_equal(waitpid(writer, &status, WUNTRACED), writer);
    assert_int_equal(WIFSTOPPED(status) ? WSTOPSIG(status) : WTERMSIG(status), number);
}

/* The writers are stopped for each sample, wherever they are, so that it is of one moment. */
static void limit_holds_at_every_moment_among_writers_that_get_killed(void **state)
{
    (void)state;
    struct store store = open_store();
    pid_t writers[WRITERS];
    uint64_t seed = 0, most = 0;
    for (size_t i = 0; i < WRITERS; i++)
        writers[i] = start_writer(&store, ++seed);
    for (size_t sample = 0; sample < 200; sample++) {
        usleep(2000);
        for (size_t i = 0; i < WRITERS; i++)
            signal_and_await(writers[i], SIGSTOP);
        uint64_t used = space_in_use();
        most = used > most ? used : most;
        uint64_t booked = counters_read(&store).values[COUNTER_SPACE];
        assert_true(booked == 0 || used <= booked);
        signal_and_await(writers[sample % WRITERS], SIGKILL);
        writers[sample % WRITERS] = start_writer(&store, ++seed);
        for (size_t i = 0; i < WRITERS; i++)
            kill(writers[i], SIGCONT);
    }
    for (size_t i = 0; i < WRITERS; i++)
        signal_and_await(writers[i], SIGKILL);
    store_close(&store);
    assert_in_range(most, LIMIT * 3 / 4, LIMIT);
}

static void set_last_use(const char *path, time_t when)
{
    const struct timespec times[] = {{.tv_sec = when}, {.tv_sec = when}};
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static const char *path_of(enum store_area area, uint64_t number)
{
    struct digest key = key_of(number);
    return text_of("cache/%s", store_path(area, &key).text);
}

static void oldest_files_go_first_whatever_their_kind_and_the_user_s_stay(void **state)
{
    (void)state;
    struct store store = open_store();
    for (uint64_t i = 0; i < 7; i++) {
        enum store_area area = i % 2 ? AREA_ENTRIES : AREA_RECIPES;
        assert_int_equal(put(&store, area, i, sizeof filler), CL_SUCCESS);
        set_last_use(path_of(area, i), 1000 - (time_t)i);
    }
    write_text("cache/entries/notes", "");
    set_last_use("cache/entries/notes", 1);
    assert_int_equal(put(&store, AREA_ENTRIES, 7, sizeof filler), CL_SUCCESS);
    for (uint64_t i = 0; i < 8; i++)
        assert_int_equal(count_files(path_of(i % 2 ? AREA_ENTRIES : AREA_RECIPES, i)), i != 6);
    assert_int_equal(count_files("cache/entries/notes"), 1);
    store_close(&store);
}

static void folder_is_usable_under_a_umask_that_forbids_everything(void **state)
{
    (void)state;
    mode_t usual = umask(0777);
    struct store store = open_store();
    cl_int status = put(&store, AREA_ENTRIES, 0, 1);
    umask(usual);
    store_close(&store);
    assert_int_equal(status, CL_SUCCESS);
    assert_int_equal(mode_of("cache"), 0700);
    assert_int_equal(mode_of("cache/counters"), 0644);
    assert_int_equal(mode_of(only_entry()), 0644);
}

static void hit_saves_an_entry_from_eviction(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", "KILN_CACHE_SALT=used", ANSWER, "k.cl");
    set_last_use(only_entry(), 1000);
    assert_answer("7 hit", "KILN_CACHE_SALT=used", ANSWER, "k.cl");
    struct store store = open_store();
    store.limit = UINT64_MAX;
    for (uint64_t i = 0; i < 20; i++) {
        assert_int_equal(put(&store, AREA_ENTRIES, i, sizeof filler), CL_SUCCESS);
        set_last_use(path_of(AREA_ENTRIES, i), 2000);
    }
    store_close(&store);

    setenv("KILN_CACHE_SIZE", "256K", 1);
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_in_range(space_in_use(), 1, LIMIT);
    assert_answer("7 hit", ANSWER, "k.cl");
    assert_answer("7 hit", "KILN_CACHE_SALT=used", ANSWER, "k.cl");
}

static void limit_that_nothing_fits_warns_once(void **state)
{
    (void)state;
    assert_one_warning("do not fit", "KILN_CACHE_SIZE=8K", TWO_PROGRAMS);
    assert_in_range(space_in_use(), 0, 2 * BLOCK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(limit_holds_at_every_moment_among_writers_that_get_killed),
        SCRATCH_TEST(oldest_files_go_first_whatever_their_kind_and_the_user_s_stay),
        SCRATCH_TEST(folder_is_usable_under_a_umask_that_forbids_everything),
        SCRATCH_TEST(hit_saves_an_entry_from_eviction),
        SCRATCH_TEST(limit_that_nothing_fits_warns_once),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
