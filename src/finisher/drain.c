/* The background finisher: one for each user of a folder, until that has no recipe left. */
#include "finisher/finisher.h"

#include "base/clock.h"
#include "cache/store/lock.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

/* How long a running program may keep its recipe waiting for the first launches. */
#define LONGEST_HOLD 5

/* With a finisher that someone is waiting for, and that is at the same recipe. */
#define PATIENCE 600

/* A task may take an hour, so a timer renews this. */
static struct lock turn;

static void on_heartbeat(int number)
{
    (void)number;
    int interrupted = errno;
    lock_renew(&turn);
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
           store_age(store, AREA_RECIPES, &recipe->key) >= LONGEST_HOLD;
}

/* One that a task could not remove must not be taken up again and again. */
static bool is_stuck(const struct buffer *stuck, const struct store_item *recipe)
{
    const struct store_item *items = BUFFER_ITEMS(stuck, struct store_item);
    for (size_t i = 0; i < BUFFER_COUNT(stuck, struct store_item); i++)
        if (digest_equal(&items[i].key, &recipe->key) && items[i].used == recipe->used)
            return true;
    return false;
}

enum pass {
    PASS_LOOK,
    PASS_WORK
};

/* Returns whether there was any recipe to do. */
static bool visit_recipes(const struct store *store, struct buffer *stuck, enum pass pass)
{
    store_items list = {0};
    store_list_own(store, AREA_RECIPES, &list);
    bool any = false;
    for (size_t i = 0; i < list.count; i++) {
        const struct store_item *recipe = &list.items[i];
        if (is_stuck(stuck, recipe))
            continue;
        any = true;
        if (pass == PASS_WORK && lock_is_lost(&turn))
            break;
        if (pass == PASS_WORK && is_ready(store, recipe)) {
            task_run(store, &recipe->key, PATIENCE);
            if (faccessat(store->folder, recipe->path.text, F_OK, 0) == 0)
                buffer_append(stuck, recipe, sizeof *recipe);
        }
    }
    ARRAY_FREE(&list);
    return any && !stuck->failed;
}

static void drain(const struct store *store)
{
    struct buffer stuck = {0};
    do {
        /* Clearing the folder takes the lock away, and another finisher may have it by now. */
        for (double start = clock_now();
             visit_recipes(store, &stuck, PASS_WORK) && !lock_is_lost(&turn);)
            clock_pause(start);
        /* Whoever wrote a recipe just now saw the lock held, and so started no other finisher. */
        lock_release(&turn);
    } while (visit_recipes(store, &stuck, PASS_LOOK) &&
             lock_take(&turn, store, LOCK_FINISHER, NULL, 0) != LOCK_BUSY);
    lock_release(&turn);
    buffer_free(&stuck);
}

int drain_in_background(const struct store *store)
{
    /* Taken before the fork, so that it is held by the time that the library's wait returns. */
    if (lock_take(&turn, store, LOCK_FINISHER, NULL, 0) == LOCK_BUSY)
        return 0;
    pid_t child = fork();
    if (child != 0)
        return child < 0;
    setsid();
    setpriority(PRIO_PROCESS, 0, 19);
    if (turn.is_marker)
        start_heartbeat();
    if (chdir("/") == 0)
        drain(store);
    return 0;
}
