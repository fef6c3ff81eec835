/* Catches the signals of a crashing kernel. */
#include "cli/run/crash.h"

#include "cli/report.h"
#include "os/library.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* Not SIGFPE: CPU drivers catch that themselves, since a kernel may divide by zero. */
static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT};

enum {
    SIGNAL_COUNT = sizeof signals / sizeof *signals
};

static struct {
    const struct crash_region *regions;
    size_t count;
    struct crash_messages messages;
    struct sigaction previous[SIGNAL_COUNT];
} watch;

/* CPU drivers compile with LLVM, and PoCL does so at a kernel's first launch. A crash with one of
 * these libraries on the stack is not the kernel's. */
static bool is_in_compiler(void)
{
    return os_stack_has_library("/libLLVM") || os_stack_has_library("/libclang-cpp");
}

static void say_and_exit(const char *message)
{
    ssize_t written = write(STDERR_FILENO, message, strlen(message));
    (void)written;
    _exit(STATUS_FAILED);
}

static void explain_and_exit(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    /* The driver's threads tend to crash together, and one message is enough. */
    static atomic_flag explaining = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&explaining))
        pause();

    for (size_t i = 0; i < watch.count && signal_number == SIGSEGV; i++)
        if ((uintptr_t)info->si_addr - (uintptr_t)watch.regions[i].start < watch.regions[i].size)
            say_and_exit(watch.regions[i].message);
    /* A kernel cannot call abort(). PoCL does when its linker fails. */
    say_and_exit(signal_number == SIGABRT || is_in_compiler() ? watch.messages.of_driver
                                                              : watch.messages.of_kernel);
}

void crash_watch_start(const struct crash_region *regions, size_t count,
                       struct crash_messages messages)
{
    watch.regions = regions;
    watch.count = count;
    watch.messages = messages;
    is_in_compiler(); /* the first call must not be in a signal handler */
    struct sigaction action = {.sa_sigaction = explain_and_exit,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaction(signals[i], &action, &watch.previous[i]);
}

void crash_watch_stop(void)
{
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaction(signals[i], &watch.previous[i], NULL);
}
