/* Looks up and pulls single entries of the remote store, and describes it. */
#include "runtime/folder/remote_store.h"

#include "cache/store/space.h"
#include "remote/outbox.h"
#include "remote/remote.h"

#include <stdio.h>

static void take_failure(struct session *session, struct error *error)
{
    if (session->error.code)
        error_set(error, session->error.code, "%s", error_text(&session->error));
    session_close(session);
}

bool remote_store_has_entry(const struct settings *settings, const struct digest *key,
                            struct error *error)
{
    struct session session;
    struct buffer file = {0};
    struct entry entry;
    bool has = !session_open(&session, settings, NULL) &&
               remote_fetch(&session, key, &file, &entry) == REMOTE_FOUND;
    take_failure(&session, error);
    buffer_free(&file);
    return has;
}

static bool has_better(const struct store *store, const struct digest *key,
                       const struct entry *theirs)
{
    struct buffer file = {0};
    struct entry own;
    bool has = !store_read(store, AREA_ENTRIES, key, &file) &&
               !entry_decode(buffer_bytes(&file), key, &own) && !(theirs->flags & ~own.flags) &&
               (own.flags != theirs->flags || own.binary.size > theirs->binary.size);
    buffer_free(&file);
    return has;
}

static void copy_entry(struct session *session, const struct digest *key, struct error *error)
{
    struct buffer file = {0};
    struct entry entry;
    enum remote_find find = remote_fetch(session, key, &file, &entry);
    if (find == REMOTE_FOUND) {
        if (!has_better(session->store, key, &entry) &&
            !space_put(session->store, AREA_ENTRIES, key, buffer_bytes(&file), error))
            outbox_add_receipt(session, key);
        remote_renew(session, key);
    } else if (!session->error.code) {
        error_set(error, KILN_CACHE_ERROR, "%s",
                  find == REMOTE_ABSENT ? "the team's store has no such entry"
                                        : remote_fault(find));
    }
    buffer_free(&file);
}

/* The folder is opened for each entry, because it may be deleted while a subscription lasts. */
cl_int remote_store_pull(const struct settings *settings, const struct digest *key,
                         struct error *error)
{
    if (!settings_allow_writing(settings))
        return error_set(error, KILN_CACHE_ERROR, "KILN_CACHE forbids changing the cache");
    struct store store;
    struct session session;
    if (!store_open(&store, settings, STORE_CREATE, error)) {
        if (!session_open(&session, settings, &store))
            copy_entry(&session, key, error);
        take_failure(&session, error);
    }
    store_close(&store);
    return error->code;
}

void remote_store_describe(const struct folder *folder, kiln_cache_stats *stats)
{
    const struct remote_settings *team = &folder->settings.remote;
    const struct address *address = &team->address;
    if (!team->is_set)
        return;
    if (address->peer.port)
        snprintf(stats->remote, sizeof stats->remote, "%s://%s/%d",
                 address->uses_tls ? "rediss" : "redis", address_name(&address->peer).text,
                 address->database);
    else
        snprintf(stats->remote, sizeof stats->remote, "unix://%s?db=%d", address->peer.host,
                 address->database);
    snprintf(stats->remote_namespace, sizeof stats->remote_namespace, "%s", team->name_space);
    struct session session;
    if (!session_open(&session, &folder->settings, &folder->store))
        session_check_pause(&session);
    const char *fault = session_write_error(&session);
    snprintf(stats->remote_fault, sizeof stats->remote_fault, "%s", fault ? fault : "");
    session_close(&session);
}
