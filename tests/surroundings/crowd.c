/* Many processes at one program, and many programs from one process. */
#include "surroundings/surroundings.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void sixty_four_cold_processes_compile_once(void **state)
{
    (void)state;
    require_pocl();
    write_kernel();
    empty_driver_caches();
    struct process crowd[64];
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        crowd[i] = START("KILN_FINISH=background", "KILN_LOCK_WAIT=500", "KILN_LOG=warn",
                         "POCL_DEBUG=llvm", ANSWER, "k.cl");
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        crowd[i] = process_finish(crowd[i]);
    size_t compiles = 0;
    for (size_t i = 0; i < COUNT_OF(crowd); i++) {
        assert_exit(crowd[i], 0);
        assert_memory_equal(crowd[i].out, "7 ", 2);
        assert_lacks(crowd[i].err, "kiln: warning");
        compiles += count_in(crowd[i].err, FULL_COMPILE);
    }
    assert_int_equal(compiles, 1);
    await_finisher();
    assert_int_equal(cache_stats().hits + cache_stats().misses, COUNT_OF(crowd));
    empty_driver_caches();
    assert_answer("7 hit", ANSWER, "k.cl");
}

static bool has_ended(struct process process)
{
    siginfo_t ended = {0};
    assert_int_equal(waitid(P_PID, (id_t)process.id, &ended, WEXITED | WNOHANG | WNOWAIT), 0);
    return ended.si_pid != 0;
}

static void distinct_programs_in_a_row_never_run_two_finishers(void **state)
{
    (void)state;
    const char *count = getenv("TEST_PROGRAMS");
    if (!count)
        count = "50";
    struct process builder = START("KILN_FINISH=background", HABIT, "programs", count);
    size_t most = 0;
    for (; !has_ended(builder); usleep(20000)) {
        size_t now = count_finishers(NULL);
        most = now > most ? now : most;
    }
    builder = process_finish(builder);
    kiln_cache_stats stats = cache_stats();
    pid_t finisher = 0;
    if (count_finishers(&finisher))
        kill(finisher, SIGTERM);
    await_no_finisher();
    assert_exit(builder, 0);
    assert_string_equal(builder.out, text_of("%s compiled, 0 hit", count));
    assert_int_equal(stats.misses, strtoul(count, NULL, 10));
    assert_int_equal(most, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(sixty_four_cold_processes_compile_once),
        SCRATCH_TEST(distinct_programs_in_a_row_never_run_two_finishers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
