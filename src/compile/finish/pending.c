/* Writing recipes, and having the finisher carry them out. */
#include "compile/finish/pending.h"

#include "base/clock.h"
#include "cache/format/recipe.h"
#include "cache/store/entry_state.h"
#include "cache/store/lock.h"
#include "cache/store/space.h"
#include "compile/finish/launcher.h"
#include "driver/libraries.h"
#include "driver/location.h"
#include "driver/variables.h"
#include "os/process.h"

#include <unistd.h>

/* Finishers that pending_finish_all() starts before it concludes that they achieve nothing. */
#define MOST_IDLE_STARTS 3

static bool same_but_for_draft(const struct recipe *a, const struct recipe *b)
{
    return bytes_equal(a->request, b->request) && bytes_equal(a->environment, b->environment) &&
           bytes_equal(a->driver_paths, b->driver_paths) &&
           bytes_equal(a->driver_owners, b->driver_owners) &&
           bytes_equal(a->working_folder, b->working_folder) && a->wanted == b->wanted &&
           a->mount_namespace == b->mount_namespace;
}

cl_int pending_write_recipe(const struct store *store, struct entry draft, const struct plan *plan,
                            struct error *error)
{
    struct buffer draft_file = {0}, file = {0}, earlier_file = {0}, paths = {0}, owners = {0};
    struct buffer request = {0}, environment = {0};
    const struct target *target = plan->backend->targets[0];
    char working[PATH_MAX];
    request_encode(plan->request, &request);
    variables_record(&environment);
    draft.binary = draft.machine_code = bytes_of("");
    bool encoded = entry_encode(&draft, &draft_file);
    libraries_locate_cached(target->driver, target->driver_function, &paths);
    location_list_owners(buffer_bytes(&paths), &owners);
    struct recipe recipe = {.draft = buffer_bytes(&draft_file),
                            .request = buffer_bytes(&request),
                            .working_folder = bytes_of(getcwd(working, sizeof working)),
                            .environment = buffer_bytes(&environment),
                            .driver_paths = buffer_bytes(&paths),
                            .driver_owners = buffer_bytes(&owners),
                            .mount_namespace = os_mount_namespace(),
                            .cache_size = store->limit,
                            .wanted = plan_wanted_flags(plan)};

    /* An earlier recipe's draft is kept, because later builds are answered by the driver's own
     * cache, and so lack the log and the true compile time. The rest is replaced, because the
     * latest build's folders are the likeliest to still exist. */
    struct digest key = digest_of(draft.manifest);
    struct recipe earlier;
    bool has_earlier = !store_read(store, AREA_RECIPES, &key, &earlier_file) &&
                       !recipe_decode(buffer_bytes(&earlier_file), &earlier);
    if (has_earlier)
        recipe.draft = earlier.draft;
    if (!encoded || !recipe_encode(&recipe, &file))
        error_out_of_memory(error);
    else if (!has_earlier || !same_but_for_draft(&recipe, &earlier))
        space_put(store, AREA_RECIPES, &key, buffer_bytes(&file), error);
    buffer_free(&draft_file);
    buffer_free(&file);
    buffer_free(&earlier_file);
    buffer_free(&paths);
    buffer_free(&owners);
    buffer_free(&request);
    buffer_free(&environment);
    return error->code;
}

/* A finisher that did not start or that crashed has left the recipe, and no reason. */
static void record_if_still_pending(const struct store *store, const struct digest *key,
                                    const struct error *error)
{
    if (entry_state(store, key) == ENTRY_PENDING)
        entry_record_failure(store, key, FAILURE_PASSING, error_text(error));
}

void pending_finish_in_background(const struct settings *settings, const struct store *store,
                                  const struct digest *key, struct error *error)
{
    if (settings->finish == KILN_FINISH_BACKGROUND && !entry_is_backing_off(store, key) &&
        launcher_start(store, settings, error))
        record_if_still_pending(store, key, error);
}

static bool is_being_finished(const struct store *store, const struct digest *key)
{
    return entry_state(store, key) == ENTRY_PENDING && !lock_is_held(store, LOCK_ELSEWHERE, key) &&
           (lock_is_held(store, LOCK_FINISHER, NULL) || lock_is_held(store, LOCK_FINISH, key));
}

void pending_await(const struct settings *settings, const struct store *store,
                   const struct digest *key, double deadline, struct error *error)
{
    /* The finisher may have been killed, have been leaving at the first look, or be that of another
     * container, and leave the recipe. If it could not be started, the build has said so. */
    struct error ignored = {0};
    for (int starts = 0; starts < 2 && !error->code && entry_state(store, key) == ENTRY_PENDING &&
                         !lock_is_held(store, LOCK_ELSEWHERE, key);) {
        starts += !lock_is_held(store, LOCK_FINISHER, NULL);
        pending_finish_in_background(settings, store, key, &ignored);
        for (double start = clock_now(); is_being_finished(store, key); clock_pause(start)) {
            if (clock_now() >= deadline) {
                error_set(error, KILN_CACHE_ERROR,
                          "the finisher is still at work; KILN_FINISH=wait has no time limit");
                break;
            }
        }
    }
    /* This machine's cache must not depend on another machine's upload. */
    if (lock_is_held(store, LOCK_ELSEWHERE, key) && clock_now() < deadline)
        pending_finish_now(settings, store, key, &ignored);
    error_clear(&ignored);
}

void pending_finish_now(const struct settings *settings, const struct store *store,
                        const struct digest *key, struct error *error)
{
    struct buffer reason = {0};
    if (settings->finish == KILN_FINISH_OFF)
        error_set(error, KILN_CACHE_ERROR, "KILN_FINISH is off, so it stays pending");
    else if (launcher_finish(settings, key, error))
        record_if_still_pending(store, key, error);
    else if (entry_failure_reason(store, key, &reason))
        error_set(error, KILN_CACHE_ERROR, "%s", buffer_text(&reason));
    buffer_free(&reason);
}

/* The background finisher skips entries that another machine is finishing. A caller who waits
 * should not depend on that machine, so they are finished here. */
static void finish_deferred(const struct store *store, const struct settings *settings)
{
    store_items list = {0};
    struct error ignored = {0};
    if (settings->remote.is_set && settings->finish != KILN_FINISH_OFF &&
        settings_allow_writing(settings))
        entry_list_pending(store, &list);
    for (size_t i = 0; i < list.count; i++) {
        const struct digest *key = &list.items[i].key;
        if (lock_is_held(store, LOCK_ELSEWHERE, key))
            launcher_finish(settings, key, &ignored);
    }
    error_clear(&ignored);
    ARRAY_FREE(&list);
}

static size_t count_pending(const struct store *store)
{
    store_items list = {0};
    entry_list_pending(store, &list);
    size_t count = list.count;
    ARRAY_FREE(&list);
    return count;
}

static bool finisher_has_work(const struct store *store)
{
    return lock_is_held(store, LOCK_FINISHER, NULL) &&
           (!lock_is_held(store, LOCK_BUILDER, NULL) || count_pending(store));
}

cl_int pending_finish_all(const struct settings *settings, const struct store *store,
                          struct error *error)
{
    size_t before = 0;
    for (int idle_starts = 0;;) {
        for (double start = clock_now(); finisher_has_work(store); clock_pause(start))
            finish_deferred(store, settings);
        size_t pending = count_pending(store);
        if (pending == 0)
            return CL_SUCCESS;
        if (settings->finish == KILN_FINISH_OFF)
            return error_set(error, KILN_CACHE_ERROR,
                             "builds are pending (%zu), but KILN_FINISH is off", pending);
        if (!settings_allow_writing(settings))
            return error_set(error, KILN_CACHE_ERROR,
                             "builds are pending (%zu), but KILN_CACHE forbids writing", pending);
        idle_starts = pending == before ? idle_starts + 1 : 0;
        if (idle_starts == MOST_IDLE_STARTS)
            return error_set(error, KILN_CACHE_ERROR,
                             "builds are pending (%zu), and the finisher cannot change %s", pending,
                             store->path);
        before = pending;
        if (launcher_start(store, settings, error))
            return error->code;
    }
}
