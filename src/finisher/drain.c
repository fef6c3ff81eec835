/* The background finisher: one for each user of a folder, until the user has no pending entry. */
#include "finisher/finisher.h"

#include "base/clock.h"
#include "cache/store/entry_state.h"
#include "cache/store/lock.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

/* Seconds for which a running program may hold its recipe back (compile/finish/hold.h). */
#define LONGEST_HOLD 5

/* Seconds to wait for a foreground finisher that is working on the same recipe. */
#define LOCK_WAIT 600

/* Where this is a marker file, a timer renews it, because a task may take an hour. */
static struct lock finisher_lock;

static void on_heartbeat(int number)
{
    (void)number;
    int interrupted = errno;
    lock_renew(&finisher_lock);
    errno = interrupted;
}

static void start_heartbeat(void)
{
    const struct timeval period = {.tv_sec = LOCK_HEARTBEAT};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_heartbeat, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static bool is_ready(const struct store *store, const struct store_item *recipe)
{
    if (lock_is_held(store, LOCK_ELSEWHERE, &recipe->key))
        return false;
    return !lock_is_held(store, LOCK_HOLD, &recipe->key) ||
           entry_pending_seconds(store, &recipe->key) >= LONGEST_HOLD;
}

/* A recipe that a task could not remove must not be taken up again and again. */
static bool is_stuck(const store_items *stuck, const struct store_item *recipe)
{
    const struct store_item *items = stuck->items;
    for (size_t i = 0; i < stuck->count; i++)
        if (digest_equal(&items[i].key, &recipe->key) && items[i].used == recipe->used)
            return true;
    return false;
}

enum drain_pass {
    PASS_LOOK,
    PASS_WORK
};

/* Returns whether there was any recipe to do. */
static bool visit_recipes(const struct store *store, store_items *stuck, enum drain_pass pass)
{
    store_items list = {0};
    entry_list_pending(store, &list);
    bool any = false;
    for (size_t i = 0; i < list.count; i++) {
        const struct store_item *recipe = &list.items[i];
        if (is_stuck(stuck, recipe))
            continue;
        any = true;
        if (pass == PASS_WORK && lock_is_lost(&finisher_lock))
            break;
        if (pass == PASS_WORK && is_ready(store, recipe)) {
            task_run(store, &recipe->key, LOCK_WAIT);
            if (faccessat(store->folder, recipe->path.text, F_OK, 0) == 0)
                ARRAY_PUSH(stuck, *recipe);
        }
    }
    ARRAY_FREE(&list);
    return any && !stuck->failed;
}

static void drain(const struct store *store)
{
    store_items stuck = {0};
    do {
        /* Clearing the folder takes the lock away, and another finisher may have it by now. */
        for (double start = clock_now();
             visit_recipes(store, &stuck, PASS_WORK) && !lock_is_lost(&finisher_lock);)
            clock_pause(start);
        /* Whoever wrote a recipe just now saw the lock held, and so started no other finisher. */
        lock_release(&finisher_lock);
    } while (visit_recipes(store, &stuck, PASS_LOOK) &&
             lock_take(&finisher_lock, store, LOCK_FINISHER, NULL, 0) != LOCK_BUSY);
    lock_release(&finisher_lock);
    ARRAY_FREE(&stuck);
}

int drain_in_background(const struct store *store)
{
    /* Taken before the fork, so that it is held by the time that the library's wait returns. */
    if (lock_take(&finisher_lock, store, LOCK_FINISHER, NULL, 0) == LOCK_BUSY)
        return 0;
    pid_t child = fork();
    if (child != 0)
        return child < 0;
    setsid();
    setpriority(PRIO_PROCESS, 0, 19);
    if (finisher_lock.is_marker)
        start_heartbeat();
    if (chdir("/") == 0)
        drain(store);
    return 0;
}
