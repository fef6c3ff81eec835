/* Keeping track of the work that builds leave, and waiting for it. */
#include "compile/finish/handoff.h"

#include "base/clock.h"
#include "base/table.h"
#include "cache/store/entry_state.h"
#include "compile/finish/growth.h"
#include "compile/finish/hold.h"
#include "compile/finish/pending.h"
#include "compile/finish/uploads.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Seconds that a program's end waits by default, for all its entries together. */
#define LONGEST_WAIT 60

/* A launch may compile after its program was released, so this many released programs are looked at
 * once more at exit. */
#define MOST_RELEASED 4096

/* Settings are large, so handoffs share their copies. */
struct shared_settings {
    struct shared_settings *next;
    size_t users;
    struct settings settings;
};

struct handoff {
    struct handoff *sibling;     /* in the program's list */
    struct handoff *prev, *next; /* in one of the process's lists */
    bool is_open;                /* it is in open_handoffs */
    pid_t process;               /* a forked child leaves its parent's handoffs alone */
    struct shared_settings *shared;
    struct digest key;
    struct hold_file *hold;

    /* The work. */
    bool is_awaited; /* the finisher or the uploader may have some */
    bool can_grow;
    bool is_new; /* so the finisher may add to it too, after it was uploaded */
    struct growth growth;
};

/* Guards what follows, and the holds. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct handoff *open_handoffs, *released_handoffs;
static size_t released_count;
static struct shared_settings *all_settings;
static bool may_use_atexit = true;

static void lock_lists(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock_lists(void)
{
    pthread_mutex_unlock(&mutex);
}

/* The functions down to the next comment need the mutex. */

static struct shared_settings *share_settings(const struct settings *settings)
{
    struct shared_settings *shared = all_settings;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): padding can only cost a copy. */
    while (shared && memcmp(&shared->settings, settings, sizeof *settings) != 0)
        shared = shared->next;
    if (!shared && (shared = calloc(1, sizeof *shared))) {
        memcpy(&shared->settings, settings, sizeof *settings);
        LL_PREPEND(all_settings, shared);
    }
    if (shared)
        shared->users++;
    return shared;
}

static void let_go(struct handoff *handoff)
{
    hold_release_key(handoff->hold, &handoff->key);
    if (!handoff->is_awaited) {
        hold_release(handoff->hold);
        handoff->hold = NULL;
    }
}

static void destroy(struct handoff *handoff)
{
    handoff->is_awaited = false;
    let_go(handoff);
    if (--handoff->shared->users == 0) {
        LL_DELETE(all_settings, handoff->shared);
        free(handoff->shared);
    }
    growth_free(&handoff->growth);
    free(handoff);
}

static void take_released(struct handoff *handoff)
{
    DL_DELETE(released_handoffs, handoff);
    released_count--;
}

static void keep_or_destroy(struct handoff *handoff)
{
    let_go(handoff);
    if (!handoff->is_awaited && !handoff->can_grow) {
        destroy(handoff);
        return;
    }
    DL_APPEND(released_handoffs, handoff);
    if (++released_count > MOST_RELEASED) {
        struct handoff *oldest = released_handoffs;
        take_released(oldest);
        destroy(oldest);
    }
}

/* The rest take it themselves, if they need it. */

/* How long a caller waits for a handoff's work. */
struct patience {
    enum {
        WAIT_NOT,
        WAIT_FOR_BACKGROUND, /* until the deadline */
        WAIT_IN_FOREGROUND   /* with a finisher of its own, for as long as that takes */
    } kind;
    double deadline;
    const struct log *log; /* may be NULL */
};

static void warn(const struct log *log, struct error *error)
{
    if (error->code && log)
        log_warning(log, "a build is not cached: %s", error_text(error));
    error_clear(error);
}

static void grow(struct handoff *handoff, const struct settings *settings,
                 const struct store *store, bool is_last_time)
{
    bool has_grown = handoff->can_grow && growth_is_possible(&handoff->growth) &&
                     growth_add(&handoff->growth, store, &handoff->key, COMPRESS_QUICKLY);
    if (has_grown || (is_last_time && handoff->is_new && handoff->growth.code))
        handoff->is_awaited |= uploads_queue(settings, store, &handoff->key, UPLOAD_WHEN_FINISHED);
    handoff->is_new &= !is_last_time;
}

/* Does as much of a handoff's work as there is patience for, but for awaiting its upload. */
static void work(struct handoff *handoff, const struct settings *settings, struct patience patience)
{
    if (settings->finish == KILN_FINISH_WAIT)
        patience.kind = WAIT_IN_FOREGROUND;
    bool waits = handoff->is_awaited && patience.kind != WAIT_NOT;
    if (handoff->process != getpid() ||
        !(waits || (handoff->can_grow && growth_is_possible(&handoff->growth))))
        return;
    struct error error = {0};
    struct store store;
    if (!store_open(&store, settings, STORE_AS_FOUND, &error) && store.folder >= 0) {
        if (waits && patience.kind == WAIT_FOR_BACKGROUND)
            pending_await(settings, &store, &handoff->key, patience.deadline, &error);
        else if (waits && entry_state(&store, &handoff->key) == ENTRY_PENDING)
            pending_finish_now(settings, &store, &handoff->key, &error);
        grow(handoff, settings, &store, waits);
    }
    store_close(&store);
    warn(patience.log, &error);
}

/* The handoff's key must not be held, or the uploader would wait for that. */
static void await_upload(struct handoff *handoff, const struct settings *settings,
                         struct patience patience)
{
    bool is_unlimited = settings->finish == KILN_FINISH_WAIT || patience.kind == WAIT_IN_FOREGROUND;
    if (!handoff->is_awaited || (patience.kind == WAIT_NOT && !is_unlimited))
        return;
    handoff->is_awaited = false;
    if (!settings->remote.is_set || handoff->process != getpid())
        return;
    struct error ignored = {0};
    struct store store;
    if (!store_open(&store, settings, STORE_AS_FOUND, &ignored))
        uploads_await(settings, &store, &handoff->key, is_unlimited ? INFINITY : patience.deadline,
                      patience.log);
    store_close(&store);
    error_clear(&ignored);
}

static struct patience patience_at_end(const struct log *log)
{
    return (struct patience){WAIT_FOR_BACKGROUND, clock_now() + LONGEST_WAIT, log};
}

/* For a handoff that is in no list of the process. */
static void work_and_keep(struct handoff *handoff, struct patience patience)
{
    work(handoff, &handoff->shared->settings, patience);
    lock_lists();
    hold_release_key(handoff->hold, &handoff->key);
    unlock_lists();
    await_upload(handoff, &handoff->shared->settings, patience);
    lock_lists();
    keep_or_destroy(handoff);
    unlock_lists();
}

void handoff_release(struct handoff **list, enum handoff_urgency urgency, const struct log *log)
{
    while (*list) {
        struct handoff *handoff = *list;
        *list = handoff->sibling;
        lock_lists();
        bool was_open = handoff->is_open;
        if (was_open)
            DL_DELETE(open_handoffs, handoff);
        else
            destroy(handoff);
        unlock_lists();
        if (was_open)
            work_and_keep(
                handoff,
                (struct patience){.kind = urgency == HANDOFF_NOW ? WAIT_IN_FOREGROUND : WAIT_NOT,
                                  .log = log});
    }
}

void handoff_await_released(const struct settings *settings)
{
    struct handoff *taken = NULL, *handoff, *following;
    lock_lists();
    DL_FOREACH_SAFE (released_handoffs, handoff, following) {
        if (handoff->is_awaited &&
            strcmp(handoff->shared->settings.cache_dir, settings->cache_dir) == 0) {
            take_released(handoff);
            DL_APPEND(taken, handoff);
        }
    }
    unlock_lists();
    struct patience patience = patience_at_end(&settings->log);
    DL_FOREACH_SAFE (taken, handoff, following)
        work_and_keep(handoff, patience);
}

/* A log function's data may be gone at exit. */
static const struct log *log_at_exit(const struct handoff *handoff)
{
    const struct log *log = &handoff->shared->settings.log;
    return log->function ? NULL : log;
}

/* The mutex stays held, so that no other thread frees a handoff meanwhile. */
void handoff_await_all(void)
{
    struct patience patience = patience_at_end(NULL);
    struct handoff *all = NULL, *handoff, *following;
    lock_lists();
    DL_FOREACH (released_handoffs, handoff)
        handoff->is_open = false;
    DL_CONCAT(all, released_handoffs);
    DL_CONCAT(all, open_handoffs);
    open_handoffs = released_handoffs = NULL;
    released_count = 0;
    DL_FOREACH (all, handoff) {
        patience.log = log_at_exit(handoff);
        work(handoff, &handoff->shared->settings, patience);
        hold_release_key(handoff->hold, &handoff->key);
    }
    DL_FOREACH_SAFE (all, handoff, following) {
        patience.log = log_at_exit(handoff);
        await_upload(handoff, &handoff->shared->settings, patience);
        let_go(handoff);
        if (handoff->is_open)
            handoff->is_open = false;
        else
            destroy(handoff);
    }
    unlock_lists();
}

void handoff_await_keys(const struct settings *settings, const struct digest *keys, size_t count,
                        enum handoff_urgency urgency)
{
    struct patience patience = patience_at_end(&settings->log);
    if (urgency == HANDOFF_NOW)
        patience.kind = WAIT_IN_FOREGROUND;
    for (size_t i = 0; i < count && settings_allow_writing(settings); i++) {
        struct handoff handoff = {.process = getpid(),
                                  .key = keys[i],
                                  .is_awaited = true,
                                  .can_grow = settings->finish != KILN_FINISH_OFF};
        work(&handoff, settings, patience);
        await_upload(&handoff, settings, patience);
        growth_free(&handoff.growth);
    }
}

void handoff_avoid_atexit(void)
{
    may_use_atexit = false;
}

static void register_process_handlers(void)
{
    pthread_atfork(lock_lists, unlock_lists, unlock_lists);
    if (may_use_atexit)
        atexit(handoff_await_all);
}

/* Adds an open copy of `draft`, and takes its growth over. It takes holds in `hold_in`, unless that
 * is NULL. Returns false if memory ran out. */
static bool add(struct handoff **list, struct handoff draft, const struct settings *settings,
                const struct store *hold_in)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_process_handlers);
    draft.is_open = true;
    draft.process = getpid();
    struct handoff *handoff = malloc(sizeof *handoff);
    lock_lists();
    draft.shared = handoff ? share_settings(settings) : NULL;
    if (draft.shared) {
        draft.hold = hold_in ? hold_take(hold_in) : NULL;
        if (draft.can_grow)
            hold_take_key(draft.hold, &draft.key);
        *handoff = draft;
        DL_APPEND(open_handoffs, handoff);
        LL_PREPEND2(*list, handoff, sibling);
    }
    unlock_lists();
    if (!draft.shared) {
        growth_free(&draft.growth);
        free(handoff);
    }
    return draft.shared != NULL;
}

static bool can_grow(const struct plan *plan)
{
    return backend_driver(plan->backend)->launch_code && request_is_executable(plan->request) &&
           plan->backend->settings->finish != KILN_FINISH_OFF;
}

/* The order matters. The holds come before the recipe, which a running finisher would take up at
 * once. The recipe comes before the start, because a finisher that is leaving looks for recipes
 * once more after it has unlocked. */
void handoff_add_pending(struct handoff **list, const struct plan *plan, const struct store *store,
                         const struct entry *draft)
{
    const struct settings *settings = plan->backend->settings;
    struct handoff handoff = {.key = digest_of(draft->manifest),
                              .is_awaited = true,
                              .can_grow = can_grow(plan),
                              .is_new = true};
    if (!add(list, handoff, settings, store))
        return;
    struct error error = {0};
    if (!pending_write_recipe(store, *draft, plan, &error)) {
        pending_finish_in_background(settings, store, &handoff.key, &error);
        uploads_queue(settings, store, &handoff.key, UPLOAD_WHEN_FINISHED);
    } else {
        entry_record_failure(store, &handoff.key, FAILURE_PASSING, error_text(&error));
    }
    warn(&settings->log, &error);
}

void handoff_add_finished(struct handoff **list, const struct plan *plan, const struct store *store,
                          const struct digest *key, struct bytes binary)
{
    const struct settings *settings = plan->backend->settings;
    struct handoff handoff = {.key = *key};
    handoff.can_grow = can_grow(plan) && (!binary.size || growth_locate(&handoff.growth, binary));
    handoff.is_awaited = uploads_queue(
        settings, store, key, binary.size ? UPLOAD_UNLESS_DELIVERED : UPLOAD_WHEN_FINISHED);
    if (handoff.is_awaited || handoff.can_grow)
        add(list, handoff, settings, NULL);
    else
        growth_free(&handoff.growth);
}
