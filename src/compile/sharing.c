/* Asking the team's store for a build, and leaving one to the uploader. */
#include "compile/sharing.h"

#include "base/clock.h"
#include "cache/store/space.h"
#include "compile/finish/launcher.h"
#include "remote/listener.h"
#include "remote/outbox.h"
#include "remote/remote.h"

#include <math.h>
#include <stdlib.h>

/* Seconds between two looks of a machine that waits, in case it has missed the announcement or the
 * lease has ended. */
#define LOOK_INTERVAL 0.25

struct search {
    const struct plan *plan;
    const struct store *store;
    struct session session;
    struct buffer *files; /* for each target; empty where the folder has its entry, or none does */
    double deadline;      /* of waiting for other machines */
    const char *remark;
};

static bool may_send(const struct session *session)
{
    return session->store && session->may_record && !session->settings->is_readonly;
}

/* Only the uploader keeps a lease alive. */
static bool may_lease(const struct search *search)
{
    return may_send(&search->session) && search->plan->backend->settings->finish != KILN_FINISH_OFF;
}

/* `log` may be NULL. */
static void start_uploader(const struct session *session, const struct settings *settings,
                           const struct log *log)
{
    struct error error = {0};
    if (settings->finish != KILN_FINISH_OFF && !session_write_error(session) &&
        !outbox_has_uploader(session) && launcher_start_uploader(settings, &error) && log)
        log_warning(log, "a build is not uploaded: %s", error_text(&error));
    error_clear(&error);
}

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

static enum remote_find fetch(struct search *search, size_t place)
{
    struct entry entry;
    return remote_fetch(&search->session, &search->plan->items[place].key, &search->files[place],
                        &entry);
}

/* A holder uploads before it ends its lease. So the entry is asked for once more after the lease:
 * if that is free and there is still no entry, nobody is making it. Returns whether another is. */
static bool claim(struct search *search, size_t place, enum remote_find *find)
{
    struct session *session = &search->session;
    const struct digest *key = &search->plan->items[place].key;
    enum lease lease =
        may_lease(search) ? remote_lease_take(session, key) : remote_lease_find(session, key);
    /* This build has its folder's turn, so the folder's lease is left from one that failed. */
    bool is_mine = lease == LEASE_TAKEN || (lease == LEASE_OURS && may_lease(search));
    *find = fetch(search, place);
    bool is_settled = *find == REMOTE_FOUND || *find == REMOTE_FOREIGN;
    if (is_mine && is_settled)
        remote_lease_end(session, key);
    else if (is_mine)
        outbox_add(session, (struct upload){*key, search->plan->items[0].key, false});
    return !is_mine && !is_settled && lease != LEASE_NONE;
}

/* The first look comes after the subscription, so that no announcement falls between them. */
static enum remote_find await_holder(struct search *search, size_t place)
{
    struct error ignored = {0};
    struct connection *listener = listener_open(&search->session, &ignored);
    error_clear(&ignored);
    enum remote_find find;
    bool is_held;
    while ((is_held = claim(search, place, &find)) && clock_now() < search->deadline)
        listen_for(&listener, &search->plan->items[place].key,
                   fmin(clock_now() + LOOK_INTERVAL, search->deadline));
    listener_close(listener);
    if (find != REMOTE_FOUND)
        search->remark =
            is_held ? "another machine is still making it" : "another machine gave it up";
    return find;
}

/* An entry that still has its recipe may be one that waits for its proof. */
static bool has_usable_entry(const struct search *search, const struct digest *key)
{
    return store_age(search->store, AREA_ENTRIES, key) >= 0 &&
           !(backend_driver(search->plan->backend)->needs_proof &&
             store_age(search->store, AREA_RECIPES, key) >= 0);
}

/* Returns whether every target has an entry now. Once one is known to have none, the build has to
 * be compiled, and nothing is waited for. */
static bool gather(struct search *search)
{
    const struct plan *plan = search->plan;
    bool is_whole = true, has_any = false;
    for (size_t i = 0; i < plan->backend->target_count; i++) {
        const struct digest *key = &plan->items[i].key;
        if (plan->items[i].repeats || has_usable_entry(search, key))
            continue;
        enum remote_find find = fetch(search, i);
        /* With a recipe here, the driver's own cache has the build already. */
        bool is_wanted = (find == REMOTE_ABSENT || find == REMOTE_INVALID) &&
                         store_age(search->store, AREA_RECIPES, key) < 0;
        bool may_wait = clock_now() < search->deadline;
        if (is_wanted && (may_lease(search) || may_wait) && claim(search, i, &find) && may_wait)
            find = await_holder(search, i);
        if (find == REMOTE_FOREIGN || find == REMOTE_INVALID) {
            search->remark = remote_fault(find);
            log_warning(&plan->backend->settings->log, "%s", search->remark);
        }
        has_any |= find == REMOTE_FOUND;
        if (find != REMOTE_FOUND) {
            is_whole = false;
            search->deadline = 0;
        }
    }
    return is_whole && has_any;
}

/* An entry that the driver refuses is not kept, and the one that is compiled now replaces it. */
static bool load(struct search *search, enum hit_access access, struct built *built)
{
    const struct plan *plan = search->plan;
    struct session *session = &search->session;
    for (size_t i = 0; i < plan->backend->target_count && access == HIT_MAINTAIN; i++) {
        struct error ignored = {0};
        if (search->files[i].size &&
            !space_put(search->store, AREA_ENTRIES, &plan->items[i].key,
                       buffer_bytes(&search->files[i]), &ignored) &&
            may_send(session)) {
            outbox_add_receipt(session, &plan->items[i].key);
            remote_renew(session, &plan->items[i].key);
        }
        error_clear(&ignored);
    }
    built->is_remote = hit_try_with(plan, search->store, access, search->files, built);
    for (size_t i = 0; i < plan->backend->target_count && !built->is_remote && may_send(session);
         i++)
        if (search->files[i].size)
            outbox_add(session, (struct upload){plan->items[i].key, plan->items[0].key, true});
    return built->is_remote;
}

bool sharing_fetch(const struct plan *plan, const struct store *store, enum hit_access access,
                   struct built *built)
{
    const struct settings *settings = plan->backend->settings;
    if (!settings->remote.is_set)
        return false;
    size_t count = plan->backend->target_count;
    struct search search = {plan, store, .files = calloc(count, sizeof *search.files),
                            .deadline = clock_now() + settings->remote.wait};
    struct session *session = &search.session;
    bool looks = !session_open(session, settings, store) && !session_check_pause(session) &&
                 search.files && settings->cache != KILN_CACHE_REFRESH;
    bool is_hit = looks && gather(&search) && load(&search, access, built);
    if (looks && !is_hit && may_lease(&search))
        start_uploader(session, settings, &settings->log);
    if (session_write_error(session))
        log_warning(&settings->log, "%s", session_write_error(session));
    const char *remark = session->error.code ? error_text(&session->error) : search.remark;
    if (!is_hit && remark)
        log_info(&settings->log, "%.*s: not from the team: %s", BYTES_FORMAT(plan->request->name),
                 remark);
    for (size_t i = 0; search.files && i < count; i++)
        buffer_free(&search.files[i]);
    free(search.files);
    session_close(session);
    return is_hit;
}

bool sharing_offer(const struct settings *settings, const struct store *store,
                   const struct digest *key, enum sharing_offer offer)
{
    if (!settings->remote.is_set)
        return false;
    /* The other offer may come at exit, when a log function's data is gone. */
    const struct log *log = offer == OFFER_UNLESS_DELIVERED ? &settings->log : NULL;
    struct session session;
    bool is_owed = !session_open(&session, settings, store) && may_send(&session) &&
                   (offer == OFFER_WHEN_FINISHED || !outbox_has_receipt(&session, key));
    if (is_owed) {
        outbox_add(&session, (struct upload){*key, *key, settings->cache == KILN_CACHE_REFRESH});
        session_check_pause(&session);
        start_uploader(&session, settings, log);
    }
    if (log && session_write_error(&session))
        log_warning(log, "%s", session_write_error(&session));
    session_close(&session);
    return is_owed;
}

/* Entries that are still being made are not waited for. */
static bool is_due(const struct session *session, const struct digest *key)
{
    return outbox_has(session, key) && store_age(session->store, AREA_RECIPES, key) < 0 &&
           store_age(session->store, AREA_ENTRIES, key) >= 0;
}

/* A NULL key stands for any. */
static bool is_undelivered(const struct session *session, const struct digest *key)
{
    if (key)
        return is_due(session, key);
    upload_list uploads = {0};
    outbox_list(session, &uploads);
    bool is_any = false;
    for (size_t i = 0; i < uploads.count && !is_any; i++)
        is_any = is_due(session, &uploads.items[i].key);
    ARRAY_FREE(&uploads);
    return is_any;
}

void sharing_await(const struct settings *settings, const struct store *store,
                   const struct digest *key, const struct log *log)
{
    if (!settings->remote.is_set || settings->finish == KILN_FINISH_OFF)
        return;
    struct session session;
    /* Twice, because an uploader that was just leaving may have looked before the entry was done.
     */
    for (int round = 0; round < 2; round++) {
        if (!session_open(&session, settings, store) && may_send(&session) &&
            is_undelivered(&session, key)) {
            session_check_pause(&session);
            start_uploader(&session, settings, log);
            for (double start = clock_now();
                 is_undelivered(&session, key) && outbox_has_uploader(&session);)
                clock_pause(start);
        }
        if (round && log && session_write_error(&session))
            log_warning(log, "%s", session_write_error(&session));
        session_close(&session);
    }
}
