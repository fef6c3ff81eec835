/* The handles that a kiln owns. */
#include "runtime/owned.h"

#include "runtime/context.h"

/* Launches look up every buffer, and an address needs only a multiplication to be spread. */
static unsigned hash_of(const void *handle)
{
    return (unsigned)((uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static void dispose(kiln *k, struct owned *owned)
{
    struct live_program *live = owned->live;
    owned->kind->destroy(k, owned);
    if (live)
        live_leave(&k->context->programs, live, LIVE_DONE);
}

cl_int owned_add(kiln *k, const char *operation, struct owned *owned)
{
    owned->holds = 1;
    HASH_ADD_BYHASHVALUE(hh, k->owned, handle, sizeof owned->handle, hash_of(owned->handle), owned);
    if (TABLE_ADDED(owned))
        return CL_SUCCESS;
    dispose(k, owned);
    state_out_of_memory(k, operation);
    return CL_OUT_OF_HOST_MEMORY;
}

struct owned *owned_find(const kiln *k, const void *handle, const struct owned_kind *kind)
{
    struct owned *owned;
    HASH_FIND_BYHASHVALUE(hh, k->owned, &handle, sizeof handle, hash_of(handle), owned);
    return owned && (!kind || owned->kind == kind) ? owned : NULL;
}

void owned_destroy(kiln *k, struct owned *owned)
{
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
    if (!k || !handle)
        return k ? CL_SUCCESS : state_skipped(k);
    struct owned *owned = owned_find(k, handle, NULL);
    if (!owned || owned->holds == 0)
        return state_fail(k, __func__, CL_INVALID_VALUE,
                          "this kiln did not create that handle, or has released it already");
    if (--owned->holds == 0)
        (owned->kind->rest ? owned->kind->rest : owned_destroy)(k, owned);
    return CL_SUCCESS;
}
