/* What Kiln remembers about the memory objects that it made. */
#include "runtime/memory/memory.h"

#include "runtime/context.h"
#include "runtime/memory/pool.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static cl_mem storage_of(const struct memory *memory)
{
    return memory->facts.parent ? memory->facts.parent : (cl_mem)memory->owned.handle;
}

static void destroy_memory(kiln *k, struct owned *owned)
{
    struct memory *memory = (struct memory *)owned;
    pthread_mutex_lock(&k->context->mutex);
    if (TABLE_ADDED(memory))
        HASH_DELETE(hh, k->context->memories, memory);
    pthread_mutex_unlock(&k->context->mutex);
    if (memory->facts.is_scratch)
        pool_remove_user(k, storage_of(memory), !memory->is_mapped && !memory->facts.withheld);
    clReleaseMemObject((cl_mem)owned->handle);
    free(memory);
}

const struct owned_kind memory_kind = {.destroy = destroy_memory};

cl_mem memory_own(kiln *k, const char *operation, cl_mem handle, struct memory_facts facts)
{
    struct memory *memory = calloc(1, sizeof *memory);
    if (!memory) {
        clReleaseMemObject(handle);
        state_out_of_memory(k, operation);
        return NULL;
    }
    memory->owned = (struct owned){.handle = handle, .kind = &memory_kind};
    memory->facts = facts;
    memory->facts.is_known = true;
    pthread_mutex_lock(&k->context->mutex);
    HASH_ADD(hh, k->context->memories, owned.handle, sizeof handle, memory);
    pthread_mutex_unlock(&k->context->mutex);
    if (facts.is_scratch)
        pool_add_user(k, storage_of(memory));
    return owned_add(k, operation, &memory->owned) ? NULL : handle;
}

void memory_set_size(kiln *k, cl_mem handle, size_t size)
{
    struct memory *memory = (struct memory *)owned_find(k, handle, &memory_kind);
    pthread_mutex_lock(&k->context->mutex);
    if (memory)
        memory->facts.size = size;
    pthread_mutex_unlock(&k->context->mutex);
}

struct memory_facts memory_lookup_in_context(const kiln *k, cl_mem handle)
{
    const struct memory *memory;
    pthread_mutex_lock(&k->context->mutex);
    HASH_FIND(hh, k->context->memories, &handle, sizeof handle, memory);
    struct memory_facts facts = memory ? memory->facts : (struct memory_facts){0};
    pthread_mutex_unlock(&k->context->mutex);
    return facts;
}

bool memory_is_of_other_context(const kiln *k, cl_mem handle)
{
    cl_context context = kiln_context(k);
    clGetMemObjectInfo(handle, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    return context != kiln_context(k);
}

cl_int memory_ask_driver(cl_mem handle, struct memory_facts *facts)
{
    cl_mem_object_type type = 0;
    cl_int status = clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof facts->size, &facts->size, NULL);
    if (!status)
        status = clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof type, &type, NULL);
    if (!status)
        status = clGetMemObjectInfo(handle, CL_MEM_FLAGS, sizeof facts->flags, &facts->flags, NULL);
    if (!status && type == CL_MEM_OBJECT_BUFFER)
        status = clGetMemObjectInfo(handle, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof facts->parent,
                                    &facts->parent, NULL);
    if (!status && facts->parent)
        status =
            clGetMemObjectInfo(handle, CL_MEM_OFFSET, sizeof facts->origin, &facts->origin, NULL);
    facts->is_image = type != CL_MEM_OBJECT_BUFFER;
    return status;
}

cl_int memory_examine(kiln *k, const char *operation, cl_mem handle, struct memory_facts *facts)
{
    *facts = memory_lookup(k, handle);
    if (facts->is_known)
        return CL_SUCCESS;
    if (!handle)
        return state_fail(k, operation, CL_INVALID_MEM_OBJECT, "the memory object is NULL");
    if (memory_is_of_other_context(k, handle))
        return state_fail(k, operation, CL_INVALID_CONTEXT,
                          "the memory object belongs to another context");
    return state_check_call(k, operation, memory_ask_driver(handle, facts), "clGetMemObjectInfo");
}

const char *memory_unavailable_reason(const kiln *k, cl_mem handle)
{
    struct memory_facts facts = memory_lookup(k, handle);
    return facts.parent && !facts.withheld ? memory_lookup(k, facts.parent).withheld
                                           : facts.withheld;
}

cl_int memory_check_available(kiln *k, const char *operation, const char *name, cl_mem handle)
{
    const char *reason = memory_unavailable_reason(k, handle);
    return reason ? state_fail(k, operation, CL_INVALID_OPERATION, "%s %s", name, reason)
                  : CL_SUCCESS;
}

cl_int kiln_memory_withhold(kiln *k, cl_mem memory, const char *reason)
{
    if (state_is_unusable(k))
        return state_skipped(k);
    struct memory *own = (struct memory *)owned_find(k, memory, &memory_kind);
    if (!own)
        return state_fail(k, __func__, CL_INVALID_MEM_OBJECT, "the memory is none of this kiln's");
    pthread_mutex_lock(&k->context->mutex);
    own->facts.withheld = reason;
    pthread_mutex_unlock(&k->context->mutex);
    return CL_SUCCESS;
}

cl_mem kiln_memory_adopt(kiln *k, cl_mem memory, kiln_type type)
{
    struct memory_facts facts = {0};
    if (!state_check(k) && !memory_examine(k, __func__, memory, &facts) && facts.is_known)
        state_fail(k, __func__, CL_INVALID_MEM_OBJECT, "a kiln owns that memory already");
    if (!kiln_status(k) && !facts.is_image && type != KILN_UNTYPED && !kiln_type_size(type))
        state_fail(k, __func__, CL_INVALID_VALUE, "type %" PRIu32 " is no kiln_type", type);
    facts.type = facts.is_image ? KILN_UNTYPED : type;
    if (!kiln_status(k))
        return memory_own(k, __func__, memory, facts);
    if (memory && !fork_has_lost_drivers)
        clReleaseMemObject(memory);
    return NULL;
}

kiln_type kiln_buffer_type(const kiln *k, cl_mem buffer)
{
    return state_is_unusable(k) ? KILN_UNTYPED : memory_lookup(k, buffer).type;
}

bool kiln_buffer_describe(const kiln *k, cl_mem buffer, kiln_buffer_info *info)
{
    if (state_is_unusable(k) || !buffer || !info)
        return false;
    struct memory_facts facts = memory_lookup(k, buffer);
    if (!facts.is_known &&
        (memory_ask_driver(buffer, &facts) || memory_is_of_other_context(k, buffer)))
        return false;
    kiln_buffer_info own = {.struct_size = info->struct_size,
                            .type = facts.type,
                            .element_size =
                                facts.type ? kiln_type_size(facts.type) : facts.element_size,
                            .size = facts.size,
                            .flags = facts.flags,
                            .storage = facts.parent ? facts.parent : buffer,
                            .offset = facts.origin};
    memcpy(info, &own, own.struct_size < sizeof own ? own.struct_size : sizeof own);
    return !facts.is_image;
}
