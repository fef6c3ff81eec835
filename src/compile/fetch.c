/* Fetching a build's entries from the remote store, or waiting for the machine that makes them. */
#include "compile/fetch.h"

#include "base/clock.h"
#include "cache/store/entry_state.h"
#include "cache/store/space.h"
#include "compile/finish/uploads.h"
#include "remote/listener.h"
#include "remote/outbox.h"
#include "remote/remote.h"

#include <math.h>
#include <stdlib.h>

/* Seconds between two polls while another machine has the lease, in case its announcement was
 * missed or the lease has expired. */
#define LOOK_INTERVAL 0.25

struct fetch {
    const struct plan *plan;
    const struct store *store;
    struct session session;
    struct buffer *files; /* for each target; empty where the folder has its entry, or none does */
    double deadline;      /* of waiting for other machines */
    const char *reason;   /* for a miss, if there is more to say than that nothing was found */
};

/* Only the uploader keeps a lease alive. */
static bool may_lease(const struct fetch *fetch)
{
    return uploads_are_allowed(&fetch->session) &&
           fetch->plan->backend->settings->finish != KILN_FINISH_OFF;
}

/* Waits until `key` is announced or the time is `until`. A listener that fails is closed. */
static void listen_for(struct connection **listener, const struct digest *key, double until)
{
    struct error error = {0};
    struct announcement heard;
    while (*listener && listener_next(*listener, until, &heard, &error) && clock_now() < until)
        if (digest_equal(&heard.key, key))
            return;
    if (error.code) {
        listener_close(*listener);
        *listener = NULL;
    }
    error_clear(&error);
    for (double start = clock_now(); clock_now() < until;)
        clock_pause(start);
}

static enum remote_find fetch_one(struct fetch *fetch, size_t index)
{
    struct entry entry;
    return remote_fetch(&fetch->session, &fetch->plan->items[index].key, &fetch->files[index],
                        &entry);
}

/* Takes a key's lease if it is free and this build may, and returns whether another machine has it.
 * A holder uploads before it ends its lease, so the entry is fetched once more afterwards: if the
 * lease was free and there is still no entry, nobody is making it. */
static bool try_lease(struct fetch *fetch, size_t index, enum remote_find *find)
{
    struct session *session = &fetch->session;
    const struct digest *key = &fetch->plan->items[index].key;
    enum lease lease =
        may_lease(fetch) ? remote_lease_take(session, key) : remote_lease_find(session, key);
    /* This build has the compile lock, so its folder's lease is left from a build that failed. */
    bool is_mine = lease == LEASE_TAKEN || (lease == LEASE_OURS && may_lease(fetch));
    *find = fetch_one(fetch, index);
    bool exists = *find == REMOTE_FOUND || *find == REMOTE_FOREIGN;
    if (is_mine && exists)
        remote_lease_end(session, key);
    else if (is_mine)
        outbox_add(session, (struct upload){*key, fetch->plan->items[0].key, false});
    return !is_mine && !exists && lease != LEASE_NONE;
}

/* The first look comes after the subscription, so that no announcement falls between them. */
static enum remote_find await_holder(struct fetch *fetch, size_t index)
{
    struct error ignored = {0};
    struct connection *listener = listener_open(&fetch->session, &ignored);
    error_clear(&ignored);
    enum remote_find find;
    bool is_held;
    while ((is_held = try_lease(fetch, index, &find)) && clock_now() < fetch->deadline)
        listen_for(&listener, &fetch->plan->items[index].key,
                   fmin(clock_now() + LOOK_INTERVAL, fetch->deadline));
    listener_close(listener);
    if (find != REMOTE_FOUND)
        fetch->reason =
            is_held ? "another machine is still making it" : "another machine gave it up";
    return find;
}

/* Where binaries need a trial load, a pending entry may not have had its trial yet. */
static bool has_usable_entry(const struct fetch *fetch, const struct digest *key)
{
    return store_has(fetch->store, AREA_ENTRIES, key) &&
           !(backend_driver(fetch->plan->backend)->needs_trial_load &&
             entry_state(fetch->store, key) == ENTRY_PENDING);
}

/* Returns whether every target has an entry now. Once one is known to have none, the build has to
 * be compiled, and nothing is waited for. */
static bool fetch_all(struct fetch *fetch)
{
    const struct plan *plan = fetch->plan;
    bool is_whole = true, has_any = false;
    for (size_t i = 0; i < plan->backend->target_count; i++) {
        const struct digest *key = &plan->items[i].key;
        if (plan->items[i].repeats || has_usable_entry(fetch, key))
            continue;
        enum remote_find find = fetch_one(fetch, i);
        /* A pending entry is quick to build from the driver's own cache, so it needs no lease or
         * wait. */
        bool is_wanted = (find == REMOTE_ABSENT || find == REMOTE_INVALID) &&
                         entry_state(fetch->store, key) != ENTRY_PENDING;
        bool may_wait = clock_now() < fetch->deadline;
        if (is_wanted && (may_lease(fetch) || may_wait) && try_lease(fetch, i, &find) && may_wait)
            find = await_holder(fetch, i);
        if (find == REMOTE_FOREIGN || find == REMOTE_INVALID) {
            fetch->reason = remote_fault(find);
            log_warning(&plan->backend->settings->log, "%s", fetch->reason);
        }
        has_any |= find == REMOTE_FOUND;
        if (find != REMOTE_FOUND) {
            is_whole = false;
            fetch->deadline = 0;
        }
    }
    return is_whole && has_any;
}

/* An entry that the driver refuses is not kept, and the one that is compiled now replaces it. */
static bool load(struct fetch *fetch, struct hit *hit, enum hit_access access, struct built *built)
{
    const struct plan *plan = fetch->plan;
    struct session *session = &fetch->session;
    for (size_t i = 0; i < plan->backend->target_count && access == HIT_MAINTAIN; i++) {
        struct error ignored = {0};
        if (fetch->files[i].size &&
            !space_put(fetch->store, AREA_ENTRIES, &plan->items[i].key,
                       buffer_bytes(&fetch->files[i]), &ignored) &&
            uploads_are_allowed(session)) {
            outbox_add_receipt(session, &plan->items[i].key);
            remote_renew(session, &plan->items[i].key);
        }
        error_clear(&ignored);
    }
    built->is_remote = hit_load(hit, plan, fetch->store, access, fetch->files, built);
    for (size_t i = 0;
         i < plan->backend->target_count && !built->is_remote && uploads_are_allowed(session); i++)
        if (fetch->files[i].size)
            outbox_add(session, (struct upload){plan->items[i].key, plan->items[0].key, true});
    return built->is_remote;
}

bool fetch_and_load(struct hit *hit, const struct plan *plan, const struct store *store,
                    enum hit_access access, struct built *built)
{
    const struct settings *settings = plan->backend->settings;
    if (!settings->remote.is_set)
        return false;
    size_t count = plan->backend->target_count;
    struct fetch fetch = {plan, store, .files = calloc(count, sizeof *fetch.files),
                          .deadline = clock_now() + settings->remote.wait};
    struct session *session = &fetch.session;
    bool looks = !session_open(session, settings, store) && !session_check_pause(session) &&
                 fetch.files && settings->cache != KILN_CACHE_REFRESH;
    bool is_hit = looks && fetch_all(&fetch) && load(&fetch, hit, access, built);
    if (looks && !is_hit && may_lease(&fetch))
        uploads_start(session, settings, &settings->log);
    if (session_write_error(session))
        log_warning(&settings->log, "%s", session_write_error(session));
    const char *reason = session->error.code ? error_text(&session->error) : fetch.reason;
    if (!is_hit && reason)
        log_info(&settings->log, "%.*s: not from the team: %s", BYTES_FORMAT(plan->request->name),
                 reason);
    for (size_t i = 0; fetch.files && i < count; i++)
        buffer_free(&fetch.files[i]);
    free(fetch.files);
    session_close(session);
    return is_hit;
}
