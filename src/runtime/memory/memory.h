/* What Kiln remembers about the memory objects that it made, for every kiln on their context. */
#ifndef RUNTIME_MEMORY_MEMORY_H
#define RUNTIME_MEMORY_MEMORY_H

#include "runtime/owned.h"

#include <stdatomic.h>

struct memory_facts {
    bool is_known;
    bool is_image;
    bool is_scratch; /* it is the pool's, or a view of one that is */
    kiln_type type;
    size_t element_size; /* of a buffer of structs or bytes that a kiln made */
    size_t size;         /* in bytes */
    cl_mem_flags flags;
    cl_mem parent; /* of a sub-buffer, which starts `origin` bytes into it */
    size_t origin;
    const char *withheld; /* why commands may not use it, or NULL */
};

struct memory {
    struct owned owned;
    struct memory_facts facts;
    atomic_bool is_mapped; /* in any part, by any kiln; never set for a sub-buffer */
    UT_hash_handle hh;     /* in the context's table */
};

extern const struct owned_kind memory_kind;

/* Makes the kiln the owner. If memory runs out, the handle is released and the result is NULL. */
cl_mem memory_own(kiln *k, const char *operation, cl_mem handle, struct memory_facts facts);

/* Makes one of the kiln's own buffers count as `size` bytes long in every check. */
void memory_set_size(kiln *k, cl_mem handle, size_t size);

struct memory_facts memory_lookup_in_context(const kiln *k, cl_mem handle);

/* The facts of a memory object, or all zeros if no kiln on the context owns it. Finding the kiln's
 * own takes no lock. */
static inline struct memory_facts memory_lookup(const kiln *k, cl_mem handle)
{
    const struct memory *own = (const struct memory *)owned_find(k, handle, &memory_kind);
    return own ? own->facts : memory_lookup_in_context(k, handle);
}

/* The same, but asks the driver about other handles. Fails for NULL and for another context's
 * memory. */
cl_int memory_examine(kiln *k, const char *operation, cl_mem handle, struct memory_facts *facts);

/* Fills in what the driver knows. Returns its status. */
cl_int memory_ask_driver(cl_mem handle, struct memory_facts *facts);

/* Asks the driver, so use it only for handles that no kiln knows. The check is needed because PoCL
 * 3.1 accepts such memory as a kernel's argument. */
bool memory_is_of_other_context(const kiln *k, cl_mem handle);

/* Why commands may not use the memory or its parent buffer, or NULL if they may. The text follows a
 * subject, as in "the buffer was replaced ...". */
const char *memory_unavailable_reason(const kiln *k, cl_mem handle);

/* Fails `operation` if there is such a reason. */
cl_int memory_check_available(kiln *k, const char *operation, const char *name, cl_mem handle);

#endif
