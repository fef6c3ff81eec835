/* A cache folder that is full, read-only, missing, cleared or without locks. */
#include "surroundings/surroundings.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Takes away root's right to read and write anywhere. */
#define OBEYING_MODES                                                                              \
    "setpriv", geteuid() ? "--" : "--bounding-set=-dac_override,-dac_read_search",                 \
        geteuid() ? "env" : "--"

static void assert_cache_recovers(void)
{
    write_kernel();
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void full_disk_warns_once_and_leaves_no_litter(void **state)
{
    (void)state;
    assert_one_warning("No space left", DISK("full"), TWO_PROGRAMS);
    assert_int_equal(count_files("cache/*/*"), 0);
    assert_cache_recovers();
    assert_answer("7 hit", DISK("full"), ANSWER, "k.cl");
    assert_int_equal(count_files("cache/CACHEDIR.TAG"), 1);
}

static void disk_that_fills_before_the_finisher_publishes_no_part_of_an_entry(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    assert_answer("7 miss", "KILN_FINISH=off", ANSWER, "k.cl");
    assert_exit(RUN(DISK("full"), KILN_PROGRAM, "cache", "wait"), 1);
    assert_int_equal(cache_stats().pending, 1);
    assert_int_equal(count_files("cache/entries/*") + count_files("cache/tmp/*"), 0);
    assert_cache_recovers();
}

static void read_only_folder_gives_its_hits_and_warns_once_of_the_rest(void **state)
{
    (void)state;
    if (RUN(OBEYING_MODES, "sh", "-c", "mkdir -m 500 closed && ! touch closed/file").status)
        skip_because("this user cannot be kept from writing to a read-only folder");
    write_kernel();
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_exit(RUN("chmod", "-R", "a-w", "cache"), 0);
    assert_string_equal(assert_answer("7 hit", "KILN_LOG=warn", OBEYING_MODES, ANSWER, "k.cl").err,
                        "");
    assert_one_warning("Permission denied", OBEYING_MODES, TWO_PROGRAMS);
    assert_one_warning("cannot create", "KILN_CACHE_DIR=closed/cache", OBEYING_MODES, TWO_PROGRAMS);
    assert_exit(RUN("chmod", "-R", "u+w", "cache"), 0);
}

static void missing_folder_is_made_with_its_parents_or_done_without(void **state)
{
    (void)state;
    setenv("KILN_CACHE_DIR", "far/down/cache", 1);
    assert_cache_recovers();
    assert_one_warning("Not a directory", "KILN_CACHE_DIR=k.cl/cache", TWO_PROGRAMS);
}

static void without_a_home_builds_are_not_cached(void **state)
{
    (void)state;
    unsetenv("KILN_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    assert_one_warning("there is no cache folder", TWO_PROGRAMS);
    assert_int_equal(count_files("*") + count_files(".[!.]*"), 0);
}

static void modes_do_not_depend_on_the_umask(void **state)
{
    (void)state;
    write_kernel();
    const char *const masks[] = {"000", "077"};
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        remove_tree("cache");
        const char *command = text_of("umask %s; exec \"$0\" k.cl", masks[i]);
        assert_answer("7 miss", "KILN_FINISH=off", "sh", "-c", command, ANSWER);
        assert_int_equal(mode_of(find_files("cache/recipes/*")[0]), 0600);
        assert_exit(RUN("sh", "-c", command, ANSWER), 0);
        assert_int_equal(mode_of("cache"), 0700);
        assert_int_equal(mode_of("cache/entries"), 0755);
        assert_int_equal(mode_of("cache/locks"), 0644);
        assert_int_equal(mode_of(only_entry()), 0644);
        assert_answer("7 hit", ANSWER, "k.cl");
    }
}

static void folder_removed_during_a_compile_is_made_again(void **state)
{
    (void)state;
    write_kernel();
    gate_close(GATE_OF_PROGRAMS);
    struct process builder = START("KILN_LOG=warn", ANSWER, "k.cl");
    gate_await_arrival(GATE_OF_PROGRAMS);
    remove_tree("cache");
    gate_open(GATE_OF_PROGRAMS);
    builder = process_finish(builder);
    assert_string_equal(builder.out, "7 miss");
    assert_string_equal(builder.err, "");
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void folder_emptied_under_the_finisher_ends_up_with_one_and_its_entry(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    gate_close(GATE_OF_FINISHERS);
    assert_answer("7 miss", "KILN_FINISH=background", ANSWER, "k.cl", "-DA", "vanish");
    assert_answer("7 miss", "KILN_FINISH=background", ANSWER, "k.cl", "-DB", "vanish");
    gate_await_arrival(GATE_OF_FINISHERS);
    pid_t first = 0, remaining = 0;
    assert_int_equal(count_finishers(&first), 1);
    for (char **path = find_files("cache/*"); *path; path++)
        remove_tree(*path);

    /* From another working folder, so that the second finisher has a gate of its own. */
    write_text("other/" GATE_OF_FINISHERS, "");
    assert_answer("7 miss", "KILN_FINISH=background", "env", "-C", "other", ANSWER, "../k.cl", "",
                  "vanish");
    gate_await_arrival("other/" GATE_OF_FINISHERS);
    gate_open(GATE_OF_FINISHERS);
    for (int tries = 0; tries < 3000 && count_finishers(NULL) > 1; tries++)
        usleep(20000);
    assert_int_equal(count_finishers(&remaining), 1);
    assert_int_not_equal(remaining, first);
    gate_open("other/" GATE_OF_FINISHERS);
    await_no_finisher();
    assert_int_equal(cache_stats().entries, 1);
    assert_answer("7 hit", ANSWER, "k.cl");
}

static time_t age_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return time(NULL) - status.st_mtime;
}

static void make_old(const char *path)
{
    const struct timespec then = {.tv_sec = time(NULL) - 100};
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
}

static void without_locks_there_is_one_finisher_and_a_dead_one_is_replaced(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    setenv("KILN_FINISH", "background", 1);
    gate_close(GATE_OF_FINISHERS);
    assert_string_equal(
        assert_answer("7 miss", "KILN_LOG=warn", DISK("lockless"), ANSWER, "k.cl", "", "vanish")
            .err,
        "");
    gate_await_arrival(GATE_OF_FINISHERS);
    assert_int_equal(count_files("cache/tmp/0*"), 1);
    const char *marker = find_files("cache/tmp/0*")[0];
    make_old(marker);
    for (int tries = 0; tries < 3000 && age_of(marker) >= 100; tries++)
        usleep(20000);
    assert_answer("7 miss", DISK("lockless"), ANSWER, "k.cl", "-DOTHER", "vanish");
    pid_t finisher = 0;
    assert_int_equal(count_finishers(&finisher), 1);

    kill(finisher, SIGKILL);
    await_no_finisher();
    make_old(marker);
    gate_open(GATE_OF_FINISHERS);
    assert_exit(RUN(DISK("lockless"), KILN_PROGRAM, "cache", "wait"), 0);
    assert_int_equal(cache_stats().entries, 2);
    await_no_finisher();
    assert_int_equal(count_files("cache/tmp/0*"), 0);
}

static void lack_of_permission_is_not_taken_for_absence(void **state)
{
    (void)state;
    if (RUN(OBEYING_MODES, "sh", "-c", "mkdir -m 0 closed && ! ls closed").status)
        skip_because("this user cannot be kept from reading a folder");
    assert_int_equal(mkdir("cache", 0500), 0);
    assert_one_warning("Permission denied", OBEYING_MODES, TWO_PROGRAMS);

    assert_int_equal(chmod("cache", 0700), 0);
    const char *entry = text_of("cache/entries/%064d.entry", 0);
    write_text(entry, "an entry");
    assert_int_equal(chmod(entry, 0) || chmod("cache/entries", 0500), 0);
    assert_contains(RUN(OBEYING_MODES, KILN_PROGRAM, "cache", "export", "bundle").err, "denied");
    assert_contains(RUN(OBEYING_MODES, KILN_PROGRAM, "cache", "clear").err, "denied");
    assert_int_equal(chmod("cache/entries", 0), 0);
    assert_contains(RUN(OBEYING_MODES, KILN_PROGRAM, "cache", "list").err, "denied");

    write_text("k.cl", "#include <value.h>\n" KERNEL);
    assert_contains(RUN(OBEYING_MODES, KILN_PROGRAM, "build", "k.cl", "-Iclosed").err,
                    "closed/value.h: Permission denied");
    assert_int_equal(chmod("cache/entries", 0700) || chmod("closed", 0700), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(full_disk_warns_once_and_leaves_no_litter),
        SCRATCH_TEST(disk_that_fills_before_the_finisher_publishes_no_part_of_an_entry),
        SCRATCH_TEST(read_only_folder_gives_its_hits_and_warns_once_of_the_rest),
        SCRATCH_TEST(missing_folder_is_made_with_its_parents_or_done_without),
        SCRATCH_TEST(without_a_home_builds_are_not_cached),
        SCRATCH_TEST(modes_do_not_depend_on_the_umask),
        SCRATCH_TEST(folder_removed_during_a_compile_is_made_again),
        SCRATCH_TEST(folder_emptied_under_the_finisher_ends_up_with_one_and_its_entry),
        SCRATCH_TEST(without_locks_there_is_one_finisher_and_a_dead_one_is_replaced),
        SCRATCH_TEST(lack_of_permission_is_not_taken_for_absence),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
