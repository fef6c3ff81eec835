/* hiredis and OpenSSL write with write(), and the application's handling of SIGPIPE is not ours to
 * change. So the thread holds the signal back around them, and discards one that they raised. */
#ifndef REMOTE_SIGPIPE_H
#define REMOTE_SIGPIPE_H

#include <signal.h>
#include <stdbool.h>
#include <time.h>

struct sigpipe {
    sigset_t only, before, pending;
};

static inline void sigpipe_hold(struct sigpipe *held)
{
    sigemptyset(&held->only);
    sigaddset(&held->only, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &held->only, &held->before);
    sigpending(&held->pending);
}

static inline void sigpipe_release(const struct sigpipe *held, bool has_failed)
{
    if (has_failed && !sigismember(&held->pending, SIGPIPE))
        sigtimedwait(&held->only, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &held->before, NULL);
}

#endif
