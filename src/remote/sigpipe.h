/* Keeping a closed socket from killing the application. hiredis and OpenSSL use write(), which
 * raises SIGPIPE, and a library may not change how that is handled. So the thread blocks the signal
 * around their calls, and discards one that they raised. */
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
