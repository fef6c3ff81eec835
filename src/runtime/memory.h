/* What Kiln remembers about the memory objects that it made, for every kiln on their context. */
#ifndef RUNTIME_MEMORY_H
#define RUNTIME_MEMORY_H

#include "runtime/owned.h"

struct memory_facts {
    bool is_known;
    bool is_image;
    kiln_type type;
    size_t size; /* in bytes */
};

struct memory {
    struct owned owned;
    struct memory_facts facts;
    UT_hash_handle hh; /* in the context's table */
};

extern const struct owned_kind memory_kind;

/* Makes the kiln the owner. If memory runs out, the handle is released and the result is NULL. */
cl_mem memory_own(kiln *k, const char *operation, cl_mem handle, struct memory_facts facts);

struct memory_facts memory_recall_from_siblings(const kiln *k, cl_mem handle);

/* All zeros for a handle that no kiln on the context owns. The kiln's own need no lock. */
static inline struct memory_facts memory_recall(const kiln *k, cl_mem handle)
{
    const struct memory *own = (const struct memory *)owned_find(k, handle, &memory_kind);
    return own ? own->facts : memory_recall_from_siblings(k, handle);
}

/* The same, but asks the driver about other handles, and fails for NULL. */
cl_int memory_examine(kiln *k, const char *operation, cl_mem handle, struct memory_facts *facts);

#endif
