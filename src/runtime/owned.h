/* The table of everything that a kiln owns, by handle. kiln_release() looks handles up here, and
 * kiln_close() destroys what is left. Each kind of handle has a record that starts with a struct
 * owned, and a struct owned_kind that says how to destroy it. */
#ifndef RUNTIME_OWNED_H
#define RUNTIME_OWNED_H

#include "base/table.h"
#include "runtime/state.h"

struct owned_kind {
    /* Releases the handle and frees the record, which has left the table already. */
    void (*destroy)(kiln *k, struct owned *owned);

    /* Used if `destroy` is NULL: releases the handle, after which the record is freed. Optional. */
    void (*release)(const void *handle);

    /* If set, the caller's last kiln_release() calls this instead of destroying the record. */
    void (*on_last_release)(kiln *k, struct owned *owned);
};

/* The start of each kind's own record. */
struct owned {
    UT_hash_handle hh;
    const void *handle;
    const struct owned_kind *kind;
    uint64_t holds;            /* times returned, less times released */
    struct live_program *live; /* the program that it keeps in use, if any */
    struct attachment *attachments;
};

/* Enters a record whose handle and kind are set, with one hold. If memory runs out, it is
 * destroyed and `operation` fails. */
cl_int owned_add(kiln *k, const char *operation, struct owned *owned);

/* The same for a handle that needs no record of its own, and whose kind has `release`. */
cl_int owned_add_handle(kiln *k, const char *operation, const void *handle,
                        const struct owned_kind *kind);

/* Launches look up the kernel and every buffer, so the common case is inline and takes a
 * multiplication and two comparisons. */
static inline unsigned owned_hash(const void *handle)
{
    return (unsigned)((uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static inline size_t owned_recent_index(const void *handle)
{
    return owned_hash(handle) >> 26;
}

struct owned *owned_search(const kiln *k, const void *handle);

/* NULL unless the kiln has this handle, and of this kind. A NULL `kind` stands for any. */
static inline struct owned *owned_find(const kiln *k, const void *handle,
                                       const struct owned_kind *kind)
{
    const struct recent_handle *recent = &k->recent[owned_recent_index(handle)];
    struct owned *owned = recent->handle == handle ? recent->owned : owned_search(k, handle);
    return owned && (!kind || owned->kind == kind) ? owned : NULL;
}

/* Finds or makes the kiln's one record of a kind, whose handle is the address of the kind. It
 * starts with a struct owned, and is otherwise zero at first. Returns NULL on failure. */
void *owned_singleton(kiln *k, const char *operation, const struct owned_kind *kind, size_t size);

/* NULL if it was never asked for. */
static inline void *owned_find_singleton(const kiln *k, const struct owned_kind *kind)
{
    return owned_find(k, kind, kind);
}

void owned_destroy(kiln *k, struct owned *owned);
void owned_destroy_all(kiln *k);

void attachments_destroy(struct attachment *list);

#endif
