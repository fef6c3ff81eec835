/* kiln_object_create() and its relatives: objects of the caller's own types that a kiln owns. */
#include "runtime/object.h"

#include "base/array.h"

#include <stdalign.h>
#include <stdlib.h>

struct user_object {
    struct owned owned;
    const kiln_object_kind *kind;
    void (*destroy)(void *object);
    ARRAY(void *) kept; /* handles that are released with it */
    alignas(max_align_t) char memory[];
};

static void destroy(kiln *k, struct owned *owned)
{
    (void)k;
    struct user_object *object = (struct user_object *)owned;
    if (object->destroy)
        object->destroy(object->memory);
    ARRAY_FREE(&object->kept);
    free(object);
}

/* Releases the kept handles with the object. A closing kiln skips this, since it destroys every
 * handle anyway. */
static void release(kiln *k, struct owned *owned)
{
    const struct user_object *object = (struct user_object *)owned;
    for (size_t i = object->kept.count; i-- > 0;)
        kiln_release(k, object->kept.items[i]);
    owned_destroy(k, owned);
}

static const struct owned_kind object_kind = {.destroy = destroy, .on_last_release = release};

void *object_allocate(kiln *k, const char *operation, const kiln_object_kind *kind,
                      kiln_object_kind *own, size_t head_size)
{
    if (!kind) {
        state_fail(k, operation, CL_INVALID_VALUE, "the kind is NULL");
        return NULL;
    }
    if (state_read_sized(k, operation, own, sizeof *own, kind,
                         SIZE_THROUGH(kiln_object_kind, destroy)))
        return NULL;
    void *head =
        own->object_size < SIZE_MAX / 2 ? calloc(1, head_size + own->object_size + 1) : NULL;
    if (!head)
        state_out_of_memory(k, operation);
    return head;
}

void *kiln_object_create(kiln *k, const kiln_object_kind *kind)
{
    kiln_object_kind own;
    struct user_object *object =
        state_check(k) ? NULL : object_allocate(k, __func__, kind, &own, sizeof *object);
    if (!object)
        return NULL;
    object->owned = (struct owned){.handle = object->memory, .kind = &object_kind};
    object->kind = kind;
    if (owned_add(k, __func__, &object->owned))
        return NULL;
    object->destroy = own.destroy;
    return object->memory;
}

bool kiln_object_is(const kiln *k, const void *object, const kiln_object_kind *kind)
{
    const struct user_object *found =
        k ? (struct user_object *)owned_find(k, object, &object_kind) : NULL;
    return found && found->kind == kind;
}

void *kiln_object_keep(kiln *k, void *object, void *handle)
{
    if (!k || !handle)
        return handle;
    struct user_object *keeper = (struct user_object *)owned_find(k, object, &object_kind);
    if (!keeper || !owned_find(k, handle, NULL) || handle == object) {
        state_fail(k, __func__, CL_INVALID_VALUE, "the %s is none of this kiln's",
                   keeper ? "handle" : "object");
        return handle;
    }
    if (!ARRAY_PUSH(&keeper->kept, handle))
        state_out_of_memory(k, __func__);
    return handle;
}

cl_int kiln_object_drop(kiln *k, void *object, const void *handle)
{
    if (!k || !handle)
        return kiln_release(k, handle);
    struct user_object *keeper = (struct user_object *)owned_find(k, object, &object_kind);
    size_t count = keeper ? keeper->kept.count : 0;
    for (size_t i = 0; i < count; i++) {
        void **kept = keeper->kept.items;
        if (kept[i] != handle)
            continue;
        memmove(kept + i, kept + i + 1, (count - i - 1) * sizeof *kept);
        keeper->kept.count--;
        return kiln_release(k, handle);
    }
    return state_fail(k, __func__, CL_INVALID_VALUE, "the object does not keep that handle");
}
