/* Which parts of buffers and images are mapped now, by any kiln on the context. */
#include "runtime/memory/mapped.h"

#include "runtime/context.h"

/* Updates the `is_mapped` flag, which lets a launch skip the list. Needs the context's lock. */
static void flag_root(struct context *context, cl_mem root)
{
    struct memory *memory;
    HASH_FIND(hh, context->memories, &root, sizeof root, memory);
    const struct mapped_range *range;
    DL_SEARCH_SCALAR(context->mapped, range, root, root);
    if (memory)
        atomic_store_explicit(&memory->is_mapped, range != NULL, memory_order_relaxed);
}

void mapped_add(kiln *k, struct mapped_range *range, cl_mem handle,
                const struct memory_facts *facts, size_t offset, size_t size, cl_map_flags access)
{
    *range = (struct mapped_range){.root = facts->parent ? facts->parent : handle,
                                   .start = facts->origin + offset,
                                   .end = facts->origin + offset + size,
                                   .is_read_only = access == CL_MAP_READ};
    pthread_mutex_lock(&k->context->mutex);
    DL_PREPEND(k->context->mapped, range);
    flag_root(k->context, range->root);
    pthread_mutex_unlock(&k->context->mutex);
}

void mapped_remove(kiln *k, struct mapped_range *range)
{
    if (!range->root)
        return;
    pthread_mutex_lock(&k->context->mutex);
    DL_DELETE(k->context->mapped, range);
    flag_root(k->context, range->root);
    pthread_mutex_unlock(&k->context->mutex);
    range->root = NULL;
}

static bool anything_is_mapped(const kiln *k)
{
    pthread_mutex_lock(&k->context->mutex);
    bool is_mapped = k->context->mapped != NULL;
    pthread_mutex_unlock(&k->context->mutex);
    return is_mapped;
}

bool mapped_forbids(const kiln *k, cl_mem handle, bool only_reads)
{
    if (!handle || !anything_is_mapped(k))
        return false;
    struct memory_facts facts = memory_lookup(k, handle);
    if (!facts.is_known && memory_ask_driver(handle, &facts))
        return false;
    cl_mem root = facts.parent ? facts.parent : handle;
    only_reads |= (facts.flags & CL_MEM_READ_ONLY) != 0;
    const struct mapped_range *range;
    pthread_mutex_lock(&k->context->mutex);
    DL_FOREACH (k->context->mapped, range)
        if (range->root == root && range->start < facts.origin + facts.size &&
            facts.origin < range->end && !(only_reads && range->is_read_only))
            break;
    pthread_mutex_unlock(&k->context->mutex);
    return range != NULL;
}
