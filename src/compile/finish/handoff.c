/* Keeping track of the work that builds leave, until their programs are done or the process exits.
 */
#include "compile/finish/handoff.h"

#include "base/table.h"
#include "cache/store/entry_state.h"
#include "compile/finish/growth.h"
#include "compile/finish/hold.h"
#include "compile/finish/pending.h"
#include "compile/finish/uploads.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct handoff {
    struct handoff *sibling;     /* in the program's list */
    struct handoff *prev, *next; /* in the process's list, while it is open */
    bool is_open;                /* nobody has begun to complete it */
    pid_t process;               /* a forked child leaves its parent's handoffs alone */
    struct settings settings;
    struct digest key;

    /* At most one of these is set. */
    struct hold_file *hold;
    struct growth_watch *growth;
};

/* Guards the process's list, and the holds. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct handoff *open_handoffs;
static bool may_use_atexit = true;

static void lock_list(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock_list(void)
{
    pthread_mutex_unlock(&mutex);
}

static void warn(const struct log *log, struct error *error)
{
    if (error->code && log)
        log_warning(log, "a build is not cached: %s", error_text(error));
    error_clear(error);
}

/* Does a handoff's remaining work, which may take as long as a compile. */
static void complete(const struct handoff *handoff, enum handoff_urgency urgency,
                     const struct log *log)
{
    const struct settings *settings = &handoff->settings;
    const struct digest *key = &handoff->key;
    bool waits = urgency == HANDOFF_NOW || settings->finish == KILN_FINISH_WAIT;
    /* Only growth is new work. All else was started by the build, and can only be waited for. */
    bool has_work = handoff->growth ? growth_has_happened(handoff->growth) : waits;
    if (!has_work || handoff->process != getpid())
        return;

    struct error error = {0};
    struct store store;
    if (!store_open(&store, settings, STORE_AS_FOUND, &error)) {
        if (handoff->growth && growth_write_recipe(handoff->growth, &store, key, &error))
            uploads_queue(settings, &store, key, UPLOAD_WHEN_FINISHED);
        if (entry_state(&store, key) == ENTRY_PENDING) {
            if (waits)
                pending_finish_now(settings, &store, key, &error);
            else
                pending_finish_in_background(settings, &store, key, &error);
        }
        if (waits)
            uploads_await(settings, &store, key, log);
    }
    store_close(&store);
    warn(log, &error);
}

/* Takes a handoff off the process's list, with the mutex held. Returns whether it was still open,
 * in which case the caller is to complete it. */
static bool close_handoff(struct handoff *handoff)
{
    if (!handoff->is_open)
        return false;
    DL_DELETE(open_handoffs, handoff);
    handoff->is_open = false;
    hold_release(handoff->hold, &handoff->key);
    return true;
}

void handoff_complete(struct handoff **list, enum handoff_urgency urgency, const struct log *log)
{
    while (*list) {
        struct handoff *handoff = *list;
        *list = handoff->sibling;
        lock_list();
        bool was_open = close_handoff(handoff);
        unlock_list();
        if (was_open)
            complete(handoff, urgency, log);
        growth_watch_free(handoff->growth);
        free(handoff);
    }
}

/* The mutex stays held, so that no other thread frees a handoff meanwhile. */
void handoff_complete_all(void)
{
    lock_list();
    while (open_handoffs) {
        struct handoff *handoff = open_handoffs;
        close_handoff(handoff);
        /* A log function's data may be gone by now. */
        const struct log *log = &handoff->settings.log;
        complete(handoff, HANDOFF_AS_SET, log->function ? NULL : log);
    }
    unlock_list();
}

void handoff_finish_pending(const struct settings *settings, const struct digest *key)
{
    struct handoff handoff = {.process = getpid(), .settings = *settings, .key = *key};
    if (settings_allow_writing(settings))
        complete(&handoff, HANDOFF_NOW, &settings->log);
}

void handoff_avoid_atexit(void)
{
    may_use_atexit = false;
}

static void register_process_handlers(void)
{
    pthread_atfork(lock_list, unlock_list, unlock_list);
    if (may_use_atexit)
        atexit(handoff_complete_all);
}

/* Adds an open handoff, which takes `growth` over and holds the key in `hold_in`. Either may be
 * NULL. Returns false if memory ran out. */
static bool add(struct handoff **list, const struct settings *settings, const struct digest *key,
                const struct store *hold_in, struct growth_watch *growth)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_process_handlers);
    struct handoff *handoff = malloc(sizeof *handoff);
    if (!handoff) {
        growth_watch_free(growth);
        return false;
    }
    *handoff = (struct handoff){
        .is_open = true, .process = getpid(), .settings = *settings, .key = *key, .growth = growth};
    lock_list();
    if (hold_in)
        handoff->hold = hold_take(hold_in, key);
    DL_PREPEND(open_handoffs, handoff);
    unlock_list();
    LL_PREPEND2(*list, handoff, sibling);
    return true;
}

/* The order matters. The hold comes before the recipe, which a running finisher would take up at
 * once. The recipe comes before the start, because a finisher that is leaving looks for recipes
 * once more after it has unlocked. */
void handoff_add_pending(struct handoff **list, const struct plan *plan, const struct store *store,
                         const struct entry *draft)
{
    const struct settings *settings = plan->backend->settings;
    struct digest key = digest_of(draft->manifest);
    if (!add(list, settings, &key, backend_driver(plan->backend)->exports_late ? store : NULL,
             NULL))
        return;
    struct error error = {0};
    struct recipe_inputs inputs = recipe_inputs_of(plan);
    if (!pending_write_recipe(store, *draft, &inputs, plan_wanted_flags(plan), &error)) {
        pending_finish_in_background(settings, store, &key, &error);
        uploads_queue(settings, store, &key, UPLOAD_WHEN_FINISHED);
    } else {
        entry_record_failure(store, &key, FAILURE_PASSING, error_text(&error));
    }
    recipe_inputs_free(&inputs);
    warn(&settings->log, &error);
}

void handoff_add_growth_watch(struct handoff **list, const struct plan *plan,
                              const struct digest *key, struct bytes binary)
{
    struct growth_watch *growth = growth_watch_start(plan, binary);
    if (growth)
        add(list, plan->backend->settings, key, NULL, growth);
}

void handoff_add_upload(struct handoff **list, const struct settings *settings,
                        const struct store *store, const struct digest *key)
{
    if (uploads_queue(settings, store, key, UPLOAD_UNLESS_DELIVERED))
        add(list, settings, key, NULL, NULL);
}
