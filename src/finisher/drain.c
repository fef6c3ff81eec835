/* The background finisher: one for each user of a folder, until the user has no pending entry. */
#include "finisher/finisher.h"

#include "base/clock.h"
#include "cache/store/entry_state.h"
#include "cache/store/lock.h"
#include "finisher/task.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

/* While a program that has written recipes still runs, the finisher stays for this many seconds
 * after its last task. Its workers are then ready for the next build, and it adds the code of the
 * first launches even if the program is killed. */
#define LONGEST_IDLE 5
#define GROWTH_INTERVAL 1

/* Below the program's, but not so low that a busy machine would hold up the program's exit. */
#define NICENESS 5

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

/* An entry that was just finished, and whose program may still launch kernels. */
struct growing_entry {
    struct digest key;
    struct growth growth;
    uint64_t limit; /* of the folder's size, as its recipe had it */
    double finished;
};

struct drain {
    const struct store *store;
    store_items stuck;
    ARRAY(struct growing_entry) growing;
    double last_task, last_growth;
};

static void run_task(struct drain *drain, const struct store_item *recipe)
{
    struct growing_entry entry = {.key = recipe->key};
    struct store store = *drain->store;
    task_run(&store, &recipe->key, LOCK_WAIT, &entry.growth);
    entry.limit = store.limit;
    entry.finished = drain->last_task = clock_now();
    if (entry.growth.code)
        ARRAY_PUSH(&drain->growing, entry);
    if (!entry.growth.code || drain->growing.failed)
        growth_free(&entry.growth);
    if (faccessat(store.folder, recipe->path.text, F_OK, 0) == 0)
        ARRAY_PUSH(&drain->stuck, *recipe);
}

/* Adds the code of launches, and forgets the entries that were finished before `forget_before`. */
static void grow_entries(struct drain *drain, double forget_before)
{
    size_t kept = 0;
    for (size_t i = 0; i < drain->growing.count; i++) {
        struct growing_entry *entry = &drain->growing.items[i];
        struct store store = *drain->store;
        store.limit = entry->limit;
        if (growth_is_possible(&entry->growth))
            growth_add(&entry->growth, &store, &entry->key, COMPRESS_QUICKLY);
        if (entry->finished < forget_before)
            growth_free(&entry->growth);
        else
            drain->growing.items[kept++] = *entry;
    }
    drain->growing.count = kept;
    drain->last_growth = clock_now();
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
static bool visit_recipes(struct drain *drain, enum drain_pass pass)
{
    store_items list = {0};
    entry_list_pending(drain->store, &list);
    bool any = false;
    for (size_t i = 0; i < list.count; i++) {
        const struct store_item *recipe = &list.items[i];
        if (is_stuck(&drain->stuck, recipe))
            continue;
        any = true;
        if (pass == PASS_WORK && lock_is_lost(&finisher_lock))
            break;
        if (pass == PASS_WORK && !lock_is_held(drain->store, LOCK_ELSEWHERE, &recipe->key))
            run_task(drain, recipe);
    }
    ARRAY_FREE(&list);
    return any && !drain->stuck.failed;
}

static bool expects_more(const struct drain *drain)
{
    return clock_now() - drain->last_task < LONGEST_IDLE && !drain->stuck.count &&
           lock_is_held(drain->store, LOCK_BUILDER, NULL);
}

static void serve(struct drain *drain)
{
    task_begin_all(drain->store);
    drain->last_task = drain->last_growth = clock_now();
    /* Clearing the folder takes the lock away, and another finisher may have it by now. */
    while ((visit_recipes(drain, PASS_WORK) || expects_more(drain)) &&
           !lock_is_lost(&finisher_lock)) {
        if (clock_now() - drain->last_growth >= GROWTH_INTERVAL)
            grow_entries(drain, clock_now() - LONGEST_IDLE);
        clock_pause(drain->last_task);
    }
    grow_entries(drain, INFINITY);
    task_end_all();
}

static void drain_folder(const struct store *store)
{
    struct drain drain = {.store = store};
    do {
        serve(&drain);
        /* Whoever wrote a recipe just now saw the lock held, and so started no other finisher. */
        lock_release(&finisher_lock);
    } while (visit_recipes(&drain, PASS_LOOK) &&
             lock_take(&finisher_lock, store, LOCK_FINISHER, NULL, 0) != LOCK_BUSY);
    lock_release(&finisher_lock);
    ARRAY_FREE(&drain.stuck);
    ARRAY_FREE(&drain.growing);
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
    setpriority(PRIO_PROCESS, 0, NICENESS);
    if (finisher_lock.is_marker)
        start_heartbeat();
    if (chdir("/") == 0)
        drain_folder(store);
    return 0;
}
