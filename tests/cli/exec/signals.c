/* kiln exec and signals. This file is also the program that it runs. */
#include "support/support.h"

#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char kiln[] = KILN_PROGRAM;
static const char self[] = BUILD_DIR "/tests/test_cli_exec_signals";

/* Writes a zero byte when it is ready, and then the number of each signal of these. */
static _Noreturn void echo_signals(void)
{
    sigset_t echoed;
    sigemptyset(&echoed);
    sigaddset(&echoed, SIGINT);
    sigaddset(&echoed, SIGUSR1);
    sigaddset(&echoed, SIGWINCH);
    sigprocmask(SIG_BLOCK, &echoed, NULL);
    for (signed char number = 0; number < 0 || write(STDOUT_FILENO, &number, 1) == 1;)
        number = (signed char)sigwaitinfo(&echoed, NULL);
    _exit(1);
}

struct job {
    pid_t id;
    int output;
    int terminal;
};

/* -1 once the program is gone. */
static int next_signal(struct job job)
{
    char number;
    return read(job.output, &number, 1) == 1 ? number : -1;
}

enum place {
    IN_OWN_GROUP,
    ON_OWN_TERMINAL
};

static struct job start_job(enum place place)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    struct job job = {.output = ends[0], .terminal = -1};
    job.id = place == ON_OWN_TERMINAL ? forkpty(&job.terminal, NULL, NULL, NULL) : fork();
    assert_true(job.id >= 0);
    if (job.id == 0) {
        setpgid(0, 0);
        signal(SIGHUP, SIG_DFL);
        signal(SIGTSTP, SIG_DFL);
        dup2(ends[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        setenv("TMPDIR", ".", 1);
        execl(kiln, kiln, "exec", self, "echo", NULL);
        _exit(1);
    }
    close(ends[1]);
    assert_int_equal(next_signal(job), 0);
    return job;
}

static void check_death(struct job job, int number)
{
    int status;
    assert_int_equal(waitpid(job.id, &status, 0), job.id);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), number);
    assert_int_equal(next_signal(job), -1);
    close(job.output);
}

static void check_relay(struct job job, int number)
{
    kill(job.id, number);
    assert_int_equal(next_signal(job), number);
}

static void signals_are_relayed_and_a_death_shows_as_one(void **state)
{
    (void)state;
    struct job job = start_job(IN_OWN_GROUP);
    check_relay(job, SIGINT);
    check_relay(job, SIGUSR1);
    kill(job.id, SIGTERM);
    check_death(job, SIGTERM);
}

static void killing_kiln_kills_the_program(void **state)
{
    (void)state;
    struct job job = start_job(IN_OWN_GROUP);
    kill(job.id, SIGKILL);
    check_death(job, SIGKILL);
}

static void terminal_interrupts_once_and_hangs_up(void **state)
{
    (void)state;
    struct job job = start_job(ON_OWN_TERMINAL);
    /* Kiln is held back, so that a second signal could not merge with the first. */
    kill(job.id, SIGSTOP);
    assert_int_equal(waitpid(job.id, NULL, WUNTRACED), job.id);
    assert_int_equal(write(job.terminal, "\003", 1), 1);
    assert_int_equal(next_signal(job), SIGINT);
    kill(job.id, SIGCONT);
    check_relay(job, SIGWINCH);
    close(job.terminal);
    check_death(job, SIGHUP);
}

static void job_stops_and_continues(void **state)
{
    (void)state;
    struct job job = start_job(IN_OWN_GROUP);
    for (int round = 0; round < 2; round++) {
        int status;
        kill(job.id, SIGTSTP);
        assert_int_equal(waitpid(job.id, &status, WUNTRACED), job.id);
        assert_true(WIFSTOPPED(status));
        assert_int_equal(WSTOPSIG(status), SIGTSTP);
        kill(job.id, SIGCONT);
        check_relay(job, SIGWINCH);
    }
    kill(job.id, SIGTERM);
    check_death(job, SIGTERM);
}

static void ignored_and_blocked_signals_are_inherited(void **state)
{
    (void)state;
    if (IS_EMULATED)
        skip_because("qemu-user catches fatal signals itself, so an exec stops ignoring them");
#define ALTERED "env", "--ignore-signal=CHLD,INT,PIPE", "--block-signal=USR2"
#define SHOW "grep", "^Sig[BI]", "/proc/self/status"
    struct process process = RUN(ALTERED, kiln, "exec", SHOW);
    assert_exit(process, 0);
    assert_string_equal(process.out, RUN(ALTERED, SHOW).out);
    assert_string_equal(RUN(kiln, "exec", SHOW).out, RUN(SHOW).out);
}

int main(int count, char **arguments)
{
    (void)arguments;
    if (count > 1)
        echo_signals();
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(signals_are_relayed_and_a_death_shows_as_one),
        SCRATCH_TEST(killing_kiln_kills_the_program),
        SCRATCH_TEST(terminal_interrupts_once_and_hangs_up),
        SCRATCH_TEST(job_stops_and_continues),
        SCRATCH_TEST(ignored_and_blocked_signals_are_inherited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
