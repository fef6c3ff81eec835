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

/* Seconds that a program's end waits by default, for all its entries together: first for the
 * finisher, and then for the uploader, whose server may have stopped. */
#define LONGEST_FINISHING 60
#define LONGEST_UPLOADING 2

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
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): padding only costs a copy. */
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
    hold_release(handoff->hold);
    if (--handoff->shared->users == 0) {
        LL_DELETE(all_settings, handoff->shared);
        free(handoff->shared);
    }
    growth_free(&handoff->growth);
    free(handoff);
}

static void take_released(struct handoff *handoff)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
    DL_DELETE(released_handoffs, handoff);
    released_count--;
}

/* A program that is built again and again is kept once. */
static void absorb_earlier(struct handoff *handoff)
{
    struct handoff *earlier = released_handoffs;
    while (earlier && !(digest_equal(&earlier->key, &handoff->key) &&
                        earlier->shared == handoff->shared && earlier->process == handoff->process))
        earlier = earlier->next;
    if (!earlier)
        return;
    handoff->is_awaited |= earlier->is_awaited;
    handoff->is_new |= earlier->is_new;
    take_released(earlier);
    if (!handoff->hold) {
        handoff->hold = earlier->hold;
        earlier->hold = NULL;
    }
    destroy(earlier);
}

static void keep_or_destroy(struct handoff *handoff)
{
    handoff->is_awaited &= handoff->shared->settings.finish != KILN_FINISH_OFF;
    let_go(handoff);
    if (!handoff->is_awaited && !handoff->can_grow) {
        destroy(handoff);
        return;
    }
    absorb_earlier(handoff);
    DL_APPEND(released_handoffs, handoff);
    if (++released_count > MOST_RELEASED) {
        struct handoff *oldest = released_handoffs;
        take_released(oldest);
        destroy(oldest);
    }
}

/* The rest take it themselves, if they need it. */

/* How long a caller waits for a handoff's work. */
enum patience_kind {
    WAIT_NOT,
    WAIT_FOR_BACKGROUND, /* until the deadline */
    WAIT_IN_FOREGROUND   /* with a finisher of its own, for as long as that takes */
};

struct patience {
    enum patience_kind kind;
    double deadline;
    const struct log *log; /* may be NULL */
};

static struct patience patience_for(enum patience_kind kind, double seconds, const struct log *log)
{
    return (struct patience){kind, clock_now() + seconds, log};
}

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

/* For a list of handoffs that no other thread can reach. */
static void work_and_keep(struct handoff *list, enum patience_kind kind, const struct log *log)
{
    struct patience patience = patience_for(kind, LONGEST_FINISHING, log);
    struct handoff *handoff, *following;
    DL_FOREACH (list, handoff)
        work(handoff, &handoff->shared->settings, patience);
    patience.deadline = clock_now() + LONGEST_UPLOADING;
    lock_lists();
    DL_FOREACH (list, handoff)
        hold_release_key(handoff->hold, &handoff->key);
    unlock_lists();
    DL_FOREACH_SAFE (list, handoff, following) {
        await_upload(handoff, &handoff->shared->settings, patience);
        lock_lists();
        keep_or_destroy(handoff);
        unlock_lists();
    }
}

void handoff_release(struct handoff **list, enum handoff_urgency urgency, const struct log *log)
{
    if (!*list)
        return;
    struct handoff *taken = NULL, *handoff, *following;
    lock_lists();
    LL_FOREACH_SAFE2(*list, handoff, following, sibling)
    {
        if (handoff->is_open) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
            DL_DELETE(open_handoffs, handoff);
            DL_APPEND(taken, handoff);
        } else {
            destroy(handoff);
        }
    }
    unlock_lists();
    *list = NULL;
    work_and_keep(taken, urgency == HANDOFF_NOW ? WAIT_IN_FOREGROUND : WAIT_NOT, log);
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
    work_and_keep(taken, WAIT_FOR_BACKGROUND, &settings->log);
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
    struct patience patience = patience_for(WAIT_FOR_BACKGROUND, LONGEST_FINISHING, NULL);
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
    patience.deadline = clock_now() + LONGEST_UPLOADING;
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
    enum patience_kind kind = urgency == HANDOFF_NOW ? WAIT_IN_FOREGROUND : WAIT_FOR_BACKGROUND;
    struct handoff draft = {
        .process = getpid(), .is_awaited = true, .can_grow = settings->finish != KILN_FINISH_OFF};
    struct patience patience = patience_for(kind, LONGEST_FINISHING, &settings->log);
    for (size_t i = 0; i < count && settings_allow_writing(settings); i++) {
        draft.key = keys[i];
        work(&draft, settings, patience);
        growth_free(&draft.growth);
    }
    patience.deadline = clock_now() + LONGEST_UPLOADING;
    for (size_t i = 0; i < count && settings_allow_writing(settings); i++)
        await_upload(&(struct handoff){.process = getpid(), .key = keys[i], .is_awaited = true},
                     settings, patience);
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
