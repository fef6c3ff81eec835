/* A folder's uploads for the remote store, and its receipts. */
#include "remote/outbox.h"

#include "cache/store/lock.h"
#include "cache/store/space.h"

#include <math.h>
#include <string.h>

/* Seconds. Receipts lapse even without an expiry, since a server may evict entries or restart
 * empty. */
#define LONGEST_RECEIPT (24 * 3600)

static struct digest name_of(const struct session *session, const struct digest *key)
{
    const struct digest both[] = {session->remote_id, *key};
    return digest_of((struct bytes){(const char *)both, sizeof both});
}

static void put(const struct session *session, enum store_area area, const struct digest *key,
                struct bytes contents)
{
    struct digest name = name_of(session, key);
    struct error ignored = {0};
    space_put(session->store, area, &name, contents, &ignored);
    error_clear(&ignored);
}

static void discard(const struct session *session, enum store_area area, const struct digest *key)
{
    struct digest name = name_of(session, key);
    space_remove(session->store, area, &name);
}

static double age_of(const struct session *session, enum store_area area, const struct digest *key)
{
    struct digest name = name_of(session, key);
    return store_age(session->store, area, &name);
}

void outbox_add(const struct session *session, struct upload upload)
{
    if (upload.replaces || !outbox_has(session, &upload.key))
        put(session, AREA_OUTBOX, &upload.key,
            (struct bytes){(const char *)&upload, sizeof upload});
}

bool outbox_has(const struct session *session, const struct digest *key)
{
    return age_of(session, AREA_OUTBOX, key) >= 0;
}

void outbox_remove(const struct session *session, const struct digest *key)
{
    discard(session, AREA_OUTBOX, key);
}

void outbox_list(const struct session *session, upload_list *uploads)
{
    store_items items = {0};
    struct buffer file = {0};
    store_list_own(session->store, AREA_OUTBOX, &items);
    for (size_t i = 0; i < items.count; i++) {
        const struct digest *name = &items.items[i].key;
        struct upload upload;
        buffer_truncate(&file, 0);
        if (store_read(session->store, AREA_OUTBOX, name, &file) || file.size < sizeof upload)
            continue;
        memcpy(&upload, file.data, sizeof upload);
        struct digest own_name = name_of(session, &upload.key);
        if (digest_equal(&own_name, name))
            ARRAY_PUSH(uploads, upload);
    }
    ARRAY_FREE(&items);
    buffer_free(&file);
}

void outbox_add_receipt(const struct session *session, const struct digest *key)
{
    put(session, AREA_RECEIPTS, key, bytes_of("\n"));
}

bool outbox_has_receipt(const struct session *session, const struct digest *key)
{
    double age = age_of(session, AREA_RECEIPTS, key), expiry = session->settings->expiry;
    return age >= 0 && age < fmin(LONGEST_RECEIPT, expiry > 0 ? expiry / 4 : INFINITY);
}

/* A failure is recorded as a receipt under a key that is derived from the entry's. */
static struct digest failure_key(const struct digest *key)
{
    return digest_of(digest_bytes(key));
}

bool outbox_note_failure(const struct session *session, const struct digest *key)
{
    struct digest note = failure_key(key);
    bool has_failed_before = age_of(session, AREA_RECEIPTS, &note) >= 0;
    outbox_add_receipt(session, &note);
    return has_failed_before;
}

void outbox_forget_failure(const struct session *session, const struct digest *key)
{
    struct digest note = failure_key(key);
    discard(session, AREA_RECEIPTS, &note);
}

bool outbox_has_uploader(const struct session *session)
{
    return lock_is_held(session->store, LOCK_UPLOADER, &session->remote_id);
}
