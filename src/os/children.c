/* Waiting for a child in a process that ignores SIGCHLD or has set SA_NOCLDWAIT. */
#include "os/children.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/wait.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static size_t users;
static bool is_replaced;
static struct sigaction original, replacement;

/* Restores the original action, unless the application has set a new one meanwhile. Returns whether
 * it did. */
static bool put_back(void)
{
    struct sigaction now;
    bool is_due = is_replaced && !sigaction(SIGCHLD, NULL, &now) &&
                  now.sa_handler == replacement.sa_handler && now.sa_flags == replacement.sa_flags;
    is_replaced = false;
    return is_due && !sigaction(SIGCHLD, &original, NULL);
}

static void enter(void)
{
    pthread_mutex_lock(&mutex);
}

static void leave(void)
{
    pthread_mutex_unlock(&mutex);
}

static void start_afresh_in_child(void)
{
    users = 0;
    put_back();
    leave();
}

static void watch_forks(void)
{
    pthread_atfork(enter, leave, start_afresh_in_child);
}

static void replace(const struct sigaction *action)
{
    original = replacement = *action;
    replacement.sa_flags &= ~SA_NOCLDWAIT;
    if (action->sa_handler == SIG_IGN)
        replacement.sa_handler = SIG_DFL;
    /* This flag means nothing without a handler, and tells this action from the application's. */
    if (replacement.sa_handler == SIG_DFL)
        replacement.sa_flags |= SA_NODEFER;
    /* It is read back, because the C library adds flags of its own. */
    is_replaced =
        !sigaction(SIGCHLD, &replacement, NULL) && !sigaction(SIGCHLD, NULL, &replacement);
}

void children_keep_statuses(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    enter();
    users++;
    struct sigaction now;
    if (!sigaction(SIGCHLD, NULL, &now) &&
        (now.sa_handler == SIG_IGN || (now.sa_flags & SA_NOCLDWAIT)))
        replace(&now);
    leave();
}

void children_restore(void)
{
    enter();
    if (users && --users == 0 && put_back())
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    leave();
}
