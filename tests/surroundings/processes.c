/* Builders and finishers that are killed, stopped or missing; forks and pipes. */
#include "surroundings/surroundings.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void builder_killed_while_it_writes_leaves_nothing_that_lasts(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", "KILN_CACHE_SALT=first", ANSWER, "k.cl");
    assert_exit(RUN(DISK("fatal"), ANSWER, "k.cl"), 128 + SIGKILL);
    assert_int_equal(count_files("cache/tmp/*"), 1);
    /* Without the total, the next writer measures the folder, as it does when that is full. */
    assert_int_equal(unlink("cache/counters"), 0);
    assert_answer("7 miss", ANSWER, "k.cl");
    assert_answer("7 hit", ANSWER, "k.cl");
    assert_int_equal(count_files("cache/tmp/*"), 0);
}

static struct process start_stopped_lock_holder(void)
{
    write_kernel();
    gate_close(GATE_OF_PROGRAMS);
    struct process holder = START(ANSWER, "k.cl");
    gate_await_arrival(GATE_OF_PROGRAMS);
    kill(holder.id, SIGSTOP);
    gate_open(GATE_OF_PROGRAMS);
    return holder;
}

static void await_locks_opened_by(pid_t id)
{
    const char *folder = text_of("/proc/%d/fd", id);
    for (int tries = 0; !strstr(RUN("ls", "-l", folder).out, "cache/locks"); tries++) {
        assert_true(tries < 3000);
        usleep(20000);
    }
}

static void killed_lock_holder_frees_those_who_wait(void **state)
{
    (void)state;
    struct process holder = start_stopped_lock_holder();
    struct process waiter = START("KILN_LOCK_WAIT=100000", ANSWER, "k.cl");
    await_locks_opened_by(waiter.id);
    assert_int_equal(cache_stats().misses, 0);
    kill(holder.id, SIGKILL);
    assert_exit(process_finish(holder), 128 + SIGKILL);
    assert_string_equal(process_finish(waiter).out, "7 miss");
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void stopped_lock_holder_is_waited_for_only_so_long(void **state)
{
    (void)state;
    struct process holder = start_stopped_lock_holder();
    assert_answer("7 miss", "KILN_LOCK_WAIT=0.1", ANSWER, "k.cl");
    assert_answer("7 hit", "KILN_LOCK_WAIT=100000", ANSWER, "k.cl");
    kill(holder.id, SIGCONT);
    assert_string_equal(process_finish(holder).out, "7 miss");
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void signal_the_finisher_at_work(int number)
{
    require_pocl();
    write_kernel();
    setenv("KILN_FINISH", "background", 1);
    gate_close(GATE_OF_FINISHERS);
    assert_answer("7 miss", ANSWER, "k.cl", "", "vanish");
    gate_await_arrival(GATE_OF_FINISHERS);
    assert_int_equal(count_files("cache/tmp/finisher-*"), 1);
    pid_t finisher = 0;
    assert_int_equal(count_finishers(&finisher), 1);
    kill(finisher, number);
    await_no_finisher();
    gate_open(GATE_OF_FINISHERS);
}

static void killed_finisher_is_replaced_by_the_next_miss(void **state)
{
    (void)state;
    signal_the_finisher_at_work(SIGKILL);
    assert_answer("7 miss", ANSWER, "k.cl");
    await_files("cache/recipes/*", 0);
    await_no_finisher();
    assert_int_equal(count_files("cache/tmp/*"), 0);
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void terminated_finisher_keeps_the_recipe_and_leaves_no_source_behind(void **state)
{
    (void)state;
    signal_the_finisher_at_work(SIGTERM);
    assert_int_equal(count_files("cache/tmp/*"), 0);
    assert_int_equal(cache_stats().pending, 1);
}

static void missing_finisher_warns_once_and_its_work_waits(void **state)
{
    (void)state;
    assert_one_warning("cannot start the finisher", "KILN_FINISHER=missing", TWO_PROGRAMS);
    assert_one_warning("cannot start the finisher", "KILN_FINISHER=missing",
                       "KILN_FINISH=background", "KILN_CACHE=refresh", TWO_PROGRAMS);
    await_finisher();
    assert_answer("0 compiled, 2 hit", TWO_PROGRAMS);
}

static void forked_children_leave_the_entry_to_their_parent(void **state)
{
    (void)state;
    /* A child lacks the driver's threads, so what those held looks leaked. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    assert_answer("1 compiled, 0 hit", HABIT, "forks", "3");
    assert_answer("0 compiled, 1 hit", HABIT, "forks", "3");
}

static void reader_of_a_pipe_does_not_wait_for_the_finisher(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    gate_close(GATE_OF_FINISHERS);
    assert_answer("7 miss", "KILN_FINISH=background", "sh", "-c",
                  "\"$0\" k.cl '' vanish 2>&1 9>&1 | cat", ANSWER);
    gate_await_arrival(GATE_OF_FINISHERS);
    gate_open(GATE_OF_FINISHERS);
    await_no_finisher();
    assert_answer("7 hit", ANSWER, "k.cl");
}

static void source_from_a_pipe_is_cached(void **state)
{
    (void)state;
    write_kernel();
    assert_answer("7 miss", "sh", "-c", "cat k.cl | \"$0\" /dev/stdin", ANSWER);
    assert_answer("7 hit", "sh", "-c", "cat k.cl | \"$0\" /dev/stdin", ANSWER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(builder_killed_while_it_writes_leaves_nothing_that_lasts),
        SCRATCH_TEST(killed_lock_holder_frees_those_who_wait),
        SCRATCH_TEST(stopped_lock_holder_is_waited_for_only_so_long),
        SCRATCH_TEST(killed_finisher_is_replaced_by_the_next_miss),
        SCRATCH_TEST(terminated_finisher_keeps_the_recipe_and_leaves_no_source_behind),
        SCRATCH_TEST(missing_finisher_warns_once_and_its_work_waits),
        SCRATCH_TEST(forked_children_leave_the_entry_to_their_parent),
        SCRATCH_TEST(reader_of_a_pipe_does_not_wait_for_the_finisher),
        SCRATCH_TEST(source_from_a_pipe_is_cached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
