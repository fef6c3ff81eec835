/* The handles that a kiln owns. */
#include "runtime/owned.h"

#include "runtime/context.h"

#include <stdlib.h>

static void dispose(kiln *k, struct owned *owned)
{
    struct live_program *live = owned->live;
    struct attachment *attachments = owned->attachments;
    if (owned->kind->destroy) {
        owned->kind->destroy(k, owned);
    } else {
        if (owned->kind->release)
            owned->kind->release(owned->handle);
        free(owned);
    }
    attachments_destroy(attachments);
    if (live)
        live_let_go(&k->context->programs, live, &k->settings.log);
}

cl_int owned_add(kiln *k, const char *operation, struct owned *owned)
{
    owned->holds = 1;
    HASH_ADD_BYHASHVALUE(hh, k->owned, handle, sizeof owned->handle, owned_hash(owned->handle),
                         owned);
    if (TABLE_ADDED(owned))
        return CL_SUCCESS;
    dispose(k, owned);
    state_out_of_memory(k, operation);
    return CL_OUT_OF_HOST_MEMORY;
}

cl_int owned_add_handle(kiln *k, const char *operation, const void *handle,
                        const struct owned_kind *kind)
{
    struct owned *owned = malloc(sizeof *owned);
    if (!owned) {
        kind->release(handle);
        return state_out_of_memory(k, operation);
    }
    *owned = (struct owned){.handle = handle, .kind = kind};
    return owned_add(k, operation, owned);
}

void *owned_singleton(kiln *k, const char *operation, const struct owned_kind *kind, size_t size)
{
    struct owned *singleton = owned_find_singleton(k, kind);
    if (singleton)
        return singleton;
    if (!(singleton = calloc(1, size))) {
        state_out_of_memory(k, operation);
        return NULL;
    }
    *singleton = (struct owned){.handle = kind, .kind = kind};
    return owned_add(k, operation, singleton) ? NULL : singleton;
}

struct owned *owned_search(const kiln *k, const void *handle)
{
    struct owned *owned;
    HASH_FIND_BYHASHVALUE(hh, k->owned, &handle, sizeof handle, owned_hash(handle), owned);
    /* Casting away const is safe: only a cache changes, and one thread uses a kiln at a time. */
    if (owned)
        ((kiln *)k)->recent[owned_recent_index(handle)] = (struct recent_handle){handle, owned};
    return owned;
}

void owned_destroy(kiln *k, struct owned *owned)
{
    k->recent[owned_recent_index(owned->handle)] = (struct recent_handle){0};
    HASH_DELETE(hh, k->owned, owned);
    dispose(k, owned);
}

/* Newest first, so that nothing goes before what was made from it. */
void owned_destroy_all(kiln *k)
{
    while (k->owned)
        owned_destroy(k, ELMT_FROM_HH(k->owned->hh.tbl, k->owned->hh.tbl->tail));
}

cl_int kiln_release(kiln *k, const void *handle)
{
    if (state_is_unusable(k))
        return state_skipped(k);
    if (!handle)
        return CL_SUCCESS;
    struct owned *owned = owned_find(k, handle, NULL);
    if (!owned || owned->holds == 0)
        return state_fail(k, __func__, CL_INVALID_VALUE,
                          "this kiln did not create that handle, or has released it already");
    if (--owned->holds == 0)
        (owned->kind->on_last_release ? owned->kind->on_last_release : owned_destroy)(k, owned);
    return CL_SUCCESS;
}
