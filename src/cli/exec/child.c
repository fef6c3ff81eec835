/* Starts the program, relays signals to it, and stops and ends as it does. */
#include "cli/exec/child.h"

#include "os/files.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The exit statuses that shells use. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128
};

/* The signal settings that this process inherited. It changes them, and restores them for the
 * program. */
struct inherited {
    sigset_t mask;
    void (*on_child)(int);
};

static _Noreturn void become(const char *const *words, const struct inherited *inherited,
                             pid_t parent, int errors)
{
    /* SIGKILL cannot be relayed. */
    os_signal_when_parent_ends(SIGKILL);
    if (getppid() != parent)
        raise(SIGKILL);
    signal(SIGCHLD, inherited->on_child);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    execvp(words[0], (char *const *)words);
    int error = errno;
    _exit(write(errors, &error, sizeof error) < 0 ? EXIT_CANNOT_RUN : 0);
}

/* Returns an errno, or 0. Not posix_spawnp(), which cannot leave SIGCHLD ignored for the program
 * alone, nor run a script that has no #! line. */
static int start(const char *const *words, const struct inherited *inherited, pid_t *child)
{
    int ends[2], error = os_create_pipe(ends);
    if (error)
        return error;
    pid_t parent = getpid();
    *child = fork();
    if (*child == 0)
        become(words, inherited, parent, ends[1]);
    if (*child < 0)
        error = errno;
    close(ends[1]);
    if (read(ends[0], &error, sizeof error) > 0)
        waitpid(*child, NULL, 0);
    close(ends[0]);
    return error;
}

/* Whoever is at the other end of a pipe must see it when the program closes its own end. */
static void let_go_of_streams(void)
{
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    os_close_other_descriptors();
}

static void suffer(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

static bool is_job_stop(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* A terminal signals the whole process group, so a program in our group has had the signal already.
 * A hangup goes to the session's leader alone, and a timer's signal to the process that inherited
 * the timer. */
static bool needs_relay(const siginfo_t *info, pid_t child)
{
    int number = info->si_signo;
    if (!os_signal_is_from_system(info))
        return number != SIGCHLD && info->si_pid != child;
    if (number == SIGHUP || number == SIGCONT)
        return getsid(0) == getpid() || getpgid(child) != getpgrp();
    bool from_terminal =
        number == SIGINT || number == SIGQUIT || number == SIGWINCH || is_job_stop(number);
    return !from_terminal || getpgid(child) != getpgrp();
}

/* With all signals blocked. Returns the program's last status. */
static int attend(pid_t child, const sigset_t *all)
{
    int stopped_by = 0;
    bool asked_to_stop = false;
    for (;;) {
        siginfo_t info;
        if (sigwaitinfo(all, &info) < 0)
            continue;
        if (needs_relay(&info, child))
            kill(child, info.si_signo);
        if (is_job_stop(info.si_signo) || info.si_signo == SIGCONT)
            asked_to_stop = info.si_signo != SIGCONT;
        /* A container's first process becomes the parent of every orphan, and must reap them. */
        int status;
        for (pid_t changed;
             (changed = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0;) {
            if (changed != child)
                continue;
            if (WIFEXITED(status) || WIFSIGNALED(status))
                return status;
            stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
        }
        /* Whoever sends SIGSTOP to the program alone will also continue it alone. */
        if (is_job_stop(stopped_by) || (stopped_by && asked_to_stop)) {
            suffer(stopped_by);
            stopped_by = 0;
        }
    }
}

struct ending child_run(const char *const *words)
{
    sigset_t all;
    sigfillset(&all);
    struct inherited inherited = {.on_child = signal(SIGCHLD, SIG_DFL)};
    sigprocmask(SIG_SETMASK, &all, &inherited.mask);

    pid_t child = 0;
    struct ending ending = {.start_error = start(words, &inherited, &child)};
    if (ending.start_error) {
        report("cannot run %s: %s", words[0], strerror(ending.start_error));
    } else {
        let_go_of_streams();
        ending.status = attend(child, &all);
    }
    /* Signals that were meant for the program, or a closed standard error, must not change the
     * status. Later ones may interrupt what is left to do. */
    while (sigtimedwait(&all, NULL, &(struct timespec){0}) > 0)
        continue;
    sigaddset(&inherited.mask, SIGPIPE);
    sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
    return ending;
}

enum status child_pass_on(struct ending ending)
{
    if (ending.start_error)
        return (enum status)(ending.start_error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
    if (WIFEXITED(ending.status))
        return (enum status)WEXITSTATUS(ending.status);
    /* A core of this process would replace the program's. */
    os_forbid_core_dump();
    suffer(WTERMSIG(ending.status));
    /* A container's first process survives its own signals. */
    return (enum status)(EXIT_SIGNAL_BASE + WTERMSIG(ending.status));
}
