/* Leaving the slow part of a build to the finisher. */
#include "compile/finish/handoff.h"

#include "base/clock.h"
#include "base/table.h"
#include "cache/format/recipe.h"
#include "cache/store/lock.h"
#include "cache/store/space.h"
#include "compile/finish/launcher.h"
#include "compile/sharing.h"
#include "driver/variables.h"
#include "os/library.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define RETRY_FAILURES_AFTER (24 * 3600)
#define RETRY_PASSING_FAILURES_AFTER 600

/* One descriptor for all the holds on a folder, however many programs there are. */
struct hold_file {
    int file;
    struct descriptor_mark mark;
    size_t users;
};

struct handoff {
    struct handoff *sibling;     /* in the program's list */
    struct handoff *prev, *next; /* in the process's */
    bool is_listed;
    pid_t process;
    struct settings settings;
    struct digest key;
    struct hold_file *hold;
    struct buffer request, environment; /* for a recipe that is yet to be written */

    /* Only while watching a hit. */
    const struct driver *driver;
    struct buffer note;
    double loaded;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct handoff *unsettled;
static bool may_use_atexit = true;

bool handoff_has_failed(const struct store *store, const struct digest *key, struct buffer *why)
{
    double age = store_age(store, AREA_FAILURES, key);
    return age >= 0 && age < RETRY_FAILURES_AFTER && !store_read(store, AREA_FAILURES, key, why) &&
           !bytes_start_with(buffer_bytes(why), FAILURE_IS_PASSING);
}

/* After a passing failure the recipe is left, but only those who wait for it start a finisher. */
static void start_in_background(const struct handoff *handoff, const struct store *store,
                                struct error *error)
{
    double age = store_age(store, AREA_FAILURES, &handoff->key);
    if (handoff->settings.finish == KILN_FINISH_BACKGROUND &&
        (age < 0 || age >= RETRY_PASSING_FAILURES_AFTER))
        launcher_start(store, &handoff->settings, error);
}

static void warn(const struct log *log, struct error *error)
{
    if (error->code && log)
        log_warning(log, "a build is not cached: %s", error_text(error));
    error_clear(error);
}

static bool same_surroundings(const struct recipe *a, const struct recipe *b)
{
    return bytes_equal(a->request, b->request) && bytes_equal(a->environment, b->environment) &&
           bytes_equal(a->working_folder, b->working_folder) && a->wanted == b->wanted;
}

/* `recipe` comes with its request, environment and wanted flags. */
static cl_int write_recipe(const struct store *store, struct entry draft, struct recipe recipe,
                           struct error *error)
{
    struct buffer draft_file = {0}, file = {0}, earlier_file = {0};
    char working[PATH_MAX];
    draft.binary = draft.machine_code = bytes_of("");
    bool encoded = entry_encode(&draft, &draft_file);
    recipe.draft = buffer_bytes(&draft_file);
    recipe.working_folder = bytes_of(getcwd(working, sizeof working));
    recipe.cache_size = store->limit;

    /* The first build's draft is the true one: after it, the driver's own cache answers quickly
     * and without the log. But the latest surroundings are the likeliest to still exist. */
    struct digest key = digest_of(draft.manifest);
    struct recipe earlier;
    bool has_earlier = !store_read(store, AREA_RECIPES, &key, &earlier_file) &&
                       !recipe_decode(buffer_bytes(&earlier_file), &earlier);
    if (has_earlier)
        recipe.draft = earlier.draft;
    if (!encoded || !recipe_encode(&recipe, &file))
        error_out_of_memory(error);
    else if (!has_earlier || !same_surroundings(&recipe, &earlier))
        space_put(store, AREA_RECIPES, &key, buffer_bytes(&file), error);
    buffer_free(&draft_file);
    buffer_free(&file);
    buffer_free(&earlier_file);
    return error->code;
}

static struct recipe recipe_of(const struct handoff *handoff, uint64_t wanted)
{
    return (struct recipe){.request = buffer_bytes(&handoff->request),
                           .environment = buffer_bytes(&handoff->environment),
                           .wanted = wanted};
}

static void leave_recipe_for_more_code(const struct handoff *handoff, const struct store *store,
                                       struct error *error)
{
    struct buffer file = {0}, why = {0};
    struct entry entry;
    if (!handoff_has_failed(store, &handoff->key, &why) &&
        !store_read(store, AREA_ENTRIES, &handoff->key, &file) &&
        !entry_decode(buffer_bytes(&file), &handoff->key, &entry) &&
        !write_recipe(store, entry, recipe_of(handoff, entry.flags), error))
        sharing_offer(&handoff->settings, store, &handoff->key, OFFER_WHEN_FINISHED);
    buffer_free(&file);
    buffer_free(&why);
}

static void finish_now(const struct handoff *handoff, const struct store *store,
                       struct error *error)
{
    struct buffer why = {0};
    if (handoff->settings.finish == KILN_FINISH_OFF)
        error_set(error, KILN_CACHE_ERROR, "KILN_FINISH is off, so it stays pending");
    else if (!launcher_finish(&handoff->settings, &handoff->key, error) &&
             !store_read(store, AREA_FAILURES, &handoff->key, &why))
        error_set(error, KILN_CACHE_ERROR, "%s", buffer_text(&why));
    buffer_free(&why);
}

/* Called with no lock held, because it may wait. */
static void hand_over(const struct handoff *handoff, enum handoff_urgency urgency,
                      const struct log *log)
{
    const struct settings *settings = &handoff->settings;
    bool now = urgency == HANDOFF_NOW || settings->finish == KILN_FINISH_WAIT;
    bool has_grown = handoff->driver &&
                     handoff->driver->compiled_since(buffer_text(&handoff->note), handoff->loaded);
    if (handoff->process != getpid() || (handoff->driver ? !has_grown : !now))
        return;
    struct error error = {0};
    struct store store;
    if (!store_open(&store, settings, STORE_AS_FOUND, &error)) {
        if (has_grown)
            leave_recipe_for_more_code(handoff, &store, &error);
        bool is_pending = store_age(&store, AREA_RECIPES, &handoff->key) >= 0;
        if (is_pending && now)
            finish_now(handoff, &store, &error);
        else if (is_pending)
            start_in_background(handoff, &store, &error);
        if (now)
            sharing_await(settings, &store, &handoff->key, log);
    }
    store_close(&store);
    warn(log, &error);
}

/* With the mutex held. Returns whether the handoff was still unsettled. */
static bool unlist(struct handoff *handoff)
{
    if (!handoff->is_listed)
        return false;
    DL_DELETE(unsettled, handoff);
    handoff->is_listed = false;
    /* A forked child shares the hold, which is still its parent's. */
    if (handoff->hold && handoff->process == getpid() &&
        descriptor_is_own(handoff->hold->file, &handoff->hold->mark))
        lock_release_hold(handoff->hold->file, &handoff->key);
    if (handoff->hold && --handoff->hold->users == 0) {
        descriptor_close(handoff->hold->file, &handoff->hold->mark);
        free(handoff->hold);
    }
    return true;
}

static void enter(void)
{
    pthread_mutex_lock(&mutex);
}

static void leave(void)
{
    pthread_mutex_unlock(&mutex);
}

/* The mutex stays held, so that no other thread frees a handoff meanwhile. */
void handoff_settle_all(void)
{
    enter();
    while (unsettled) {
        struct handoff *handoff = unsettled;
        unlist(handoff);
        /* A log function's data may be gone by now. */
        const struct log *log = &handoff->settings.log;
        hand_over(handoff, HANDOFF_AS_SET, log->function ? NULL : log);
    }
    leave();
}

void handoff_avoid_atexit(void)
{
    may_use_atexit = false;
}

static void watch_process(void)
{
    pthread_atfork(enter, leave, leave);
    if (may_use_atexit)
        atexit(handoff_settle_all);
}

/* With the mutex held. */
static void hold(struct handoff *handoff, const struct store *store)
{
    struct stat status;
    for (const struct handoff *other = unsettled; other && !handoff->hold; other = other->next)
        if (other->hold && strcmp(other->settings.cache_dir, store->path) == 0 &&
            other->process == handoff->process &&
            descriptor_is_own(other->hold->file, &other->hold->mark) &&
            !fstat(other->hold->file, &status) && status.st_nlink)
            handoff->hold = other->hold;
    if (!handoff->hold) {
        int file = lock_open(store);
        if (file >= 0 && (handoff->hold = calloc(1, sizeof *handoff->hold)))
            *handoff->hold = (struct hold_file){.file = file, .mark = descriptor_mark(file)};
        else if (file >= 0)
            close(file);
    }
    if (handoff->hold) {
        handoff->hold->users++;
        lock_hold(handoff->hold->file, &handoff->key);
    }
}

static struct handoff *create(const struct plan *plan, const struct digest *key)
{
    struct handoff *handoff = calloc(1, sizeof *handoff);
    if (handoff) {
        handoff->process = getpid();
        handoff->settings = *plan->backend->settings;
        handoff->key = *key;
        request_encode(plan->request, &handoff->request);
        variables_record(os_library_at(plan->backend->targets[0]->driver_function).path,
                         &handoff->environment);
    }
    return handoff;
}

/* Holds the recipe back if there is a store. */
static void enlist(struct handoff **list, struct handoff *handoff, const struct store *store)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_process);
    enter();
    if (store)
        hold(handoff, store);
    handoff->is_listed = true;
    DL_PREPEND(unsettled, handoff);
    leave();
    LL_PREPEND2(*list, handoff, sibling);
}

void handoff_leave(struct handoff **list, const struct plan *plan, const struct store *store,
                   const struct entry *draft)
{
    const struct settings *settings = plan->backend->settings;
    struct digest key = digest_of(draft->manifest);
    struct handoff *handoff = create(plan, &key);
    if (!handoff)
        return;
    enlist(list, handoff, backend_driver(plan->backend)->exports_late ? store : NULL);

    /* The recipe comes first: a finisher that is leaving looks once more after it has unlocked. */
    struct error error = {0};
    if (!write_recipe(store, *draft, recipe_of(handoff, plan_wanted_flags(plan)), &error)) {
        start_in_background(handoff, store, &error);
        sharing_offer(settings, store, &key, OFFER_WHEN_FINISHED);
    }
    warn(&settings->log, &error);
    buffer_free(&handoff->request);
}

void handoff_offer(struct handoff **list, const struct plan *plan, const struct store *store,
                   const struct digest *key)
{
    bool is_owed = sharing_offer(plan->backend->settings, store, key, OFFER_UNLESS_DELIVERED);
    struct handoff *handoff = is_owed ? create(plan, key) : NULL;
    if (handoff)
        enlist(list, handoff, NULL);
}

void handoff_watch(struct handoff **list, const struct plan *plan, const struct digest *key,
                   struct bytes binary)
{
    const struct driver *driver = backend_driver(plan->backend);
    if (!driver->note_load || !request_is_executable(plan->request) ||
        plan->backend->settings->finish == KILN_FINISH_OFF)
        return;
    struct handoff *handoff = create(plan, key);
    if (!handoff)
        return;
    handoff->driver = driver;
    handoff->loaded = clock_calendar();
    driver->note_load(binary, &handoff->note);
    enlist(list, handoff, NULL);
}

void handoff_settle(struct handoff **list, enum handoff_urgency urgency, const struct log *log)
{
    while (*list) {
        struct handoff *handoff = *list;
        *list = handoff->sibling;
        enter();
        bool was_unsettled = unlist(handoff);
        leave();
        if (was_unsettled)
            hand_over(handoff, urgency, log);
        buffer_free(&handoff->request);
        buffer_free(&handoff->environment);
        buffer_free(&handoff->note);
        free(handoff);
    }
}

void handoff_finish_pending(const struct settings *settings, const struct digest *key)
{
    struct handoff handoff = {.process = getpid(), .settings = *settings, .key = *key};
    if (settings_allow_writing(settings))
        hand_over(&handoff, HANDOFF_NOW, &settings->log);
}
