/* Objects that a kiln owns, for code that builds on Kiln and wants to behave like it. Kiln's own
 * solver and filter are written with these, and with kiln_fail(). */
#ifndef KILN_OBJECT_H
#define KILN_OBJECT_H

#include <kiln/error.h>
#include <kiln/type.h>

/* Its address tells one kind of object from another, so it must outlive them all. */
typedef struct kiln_object_kind {
    size_t struct_size;
    size_t object_size;
    void (*destroy)(void *object); /* frees what the object points to; it must not use the kiln */
} kiln_object_kind;

/* Memory for an object, all zeros, which lasts until kiln_release() or kiln_close(). A NULL kind is
 * CL_INVALID_VALUE. */
KILN_API void *kiln_object_create(kiln *k, const kiln_object_kind *kind);

/* Whether this kiln has `object`, and of this kind. Never fails. */
KILN_API bool kiln_object_is(const kiln *k, const void *object, const kiln_object_kind *kind);

/* Passes the caller's hold on one of the kiln's handles to an object, which gives it back when it
 * is released itself. Returns `handle`, so it can wrap the call that makes that. It works after a
 * failure, and ignores a NULL handle. Either not being this kiln's is CL_INVALID_VALUE. */
KILN_API void *kiln_object_keep(kiln *k, void *object, void *handle);

/* Gives back, before the object goes, a handle that it keeps. It works after a failure, and ignores
 * a NULL handle. One that the object does not keep is CL_INVALID_VALUE. */
KILN_API cl_int kiln_object_drop(kiln *k, void *object, const void *handle);

/* Memory for an object, all zeros, that goes with one of the kiln's handles or with the kiln
 * itself, and is destroyed after it. A handle that is not this kiln's, or has one of the kind
 * already, is CL_INVALID_VALUE. */
KILN_API void *kiln_object_attach(kiln *k, const void *handle, const kiln_object_kind *kind);

/* That object, or NULL. Never fails. */
KILN_API void *kiln_object_find(const kiln *k, const void *handle, const kiln_object_kind *kind);

/* Passes the caller's reference to a buffer or image that was made elsewhere to the kiln, which
 * then owns and checks it as its own. `type` is that of a buffer's elements. On failure the
 * reference is released. One that a kiln owns already is CL_INVALID_MEM_OBJECT, and one of another
 * context CL_INVALID_CONTEXT. */
KILN_API cl_mem kiln_memory_adopt(kiln *k, cl_mem memory, kiln_type type);

/* Makes launches and transfers that use one of the kiln's buffers or images fail with
 * CL_INVALID_OPERATION, until `reason` is NULL. That is worded to follow "it", and is kept, not
 * copied. This works after a failure. Any other memory is CL_INVALID_MEM_OBJECT. */
KILN_API cl_int kiln_memory_withhold(kiln *k, cl_mem memory, const char *reason);

#endif
