/* Maps and unmaps buffers. A kiln unmaps whatever is left when it closes. */
#include "runtime/memory/map.h"

#include "runtime/memory/check.h"
#include "runtime/memory/flags.h"
#include "runtime/memory/mapped.h"
#include "runtime/queue/command.h"

#include <stdlib.h>

/* What a mapping of no bytes points to, since NULL means a failure. */
static cl_long16 nothing;

/* Retains both handles, since the caller may release them first. */
struct buffer_mapping {
    struct buffer_mapping *next;
    cl_mem buffer;
    cl_command_queue queue;
    void *pointer;
    size_t size;
    struct mapped_range range;
};

/* A list, because drivers give the same pointer for several mappings. Newest first. */
struct mappings {
    struct owned owned;
    struct buffer_mapping *list;
};

static void forget(kiln *k, struct mappings *mappings, struct buffer_mapping *mapping)
{
    mapped_remove(k, &mapping->range);
    LL_DELETE(mappings->list, mapping);
    clReleaseMemObject(mapping->buffer);
    clReleaseCommandQueue(mapping->queue);
    free(mapping);
}

/* Unmaps and ignores failures, for clean-up. The barrier keeps the unmap behind the map on an
 * out-of-order queue. */
static void unmap_regardless(const struct buffer_mapping *mapping)
{
    clEnqueueBarrierWithWaitList(mapping->queue, 0, NULL, NULL);
    clEnqueueUnmapMemObject(mapping->queue, mapping->buffer, mapping->pointer, 0, NULL, NULL);
}

static void destroy_mappings(kiln *k, struct owned *owned)
{
    struct mappings *mappings = (struct mappings *)owned;
    while (mappings->list) {
        struct buffer_mapping *mapping = mappings->list;
        unmap_regardless(mapping);
        clFinish(mapping->queue);
        forget(k, mappings, mapping);
    }
    free(owned);
}

static const struct owned_kind mappings_kind = {.destroy = destroy_mappings};

/* If memory runs out, it unmaps and returns NULL. */
static struct buffer_mapping *remember(kiln *k, const char *operation, struct buffer_mapping made)
{
    struct mappings *mappings = owned_singleton(k, operation, &mappings_kind, sizeof *mappings);
    struct buffer_mapping *mapping = mappings ? malloc(sizeof *mapping) : NULL;
    if (!mapping) {
        unmap_regardless(&made);
        state_out_of_memory(k, operation);
        return NULL;
    }
    *mapping = made;
    clRetainMemObject(made.buffer);
    clRetainCommandQueue(made.queue);
    LL_PREPEND(mappings->list, mapping);
    return mapping;
}

void *map_pinned(kiln *k, const char *operation, cl_command_queue queue, size_t size)
{
    struct buffer_mapping made = {.queue = queue, .size = size};
    if (!(made.buffer = clCreateBuffer(kiln_context(k), CL_MEM_ALLOC_HOST_PTR, size, NULL, NULL)))
        return NULL;
    made.pointer = clEnqueueMapBuffer(queue, made.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      size, 0, NULL, NULL, NULL);
    void *pointer = made.pointer && remember(k, operation, made) ? made.pointer : NULL;
    clReleaseMemObject(made.buffer);
    return pointer;
}

bool map_contains(const kiln *k, const void *host)
{
    const struct mappings *mappings = owned_find_singleton(k, &mappings_kind);
    const struct buffer_mapping *mapping;
    LL_FOREACH (mappings ? mappings->list : NULL, mapping)
        if ((uintptr_t)host - (uintptr_t)mapping->pointer < mapping->size)
            return true;
    return false;
}

static cl_int check_map(kiln *k, const char *operation, const struct operand *buffer,
                        cl_map_flags flags)
{
    if (flags & CL_MAP_READ && check_host_access(k, operation, buffer, TO_HOST))
        return kiln_status(k);
    return flags == CL_MAP_READ ? CL_SUCCESS : check_host_access(k, operation, buffer, TO_DEVICE);
}

void *kiln_map(kiln *k, cl_mem buffer, size_t offset, size_t size, cl_map_flags access,
               const kiln_when *when)
{
    struct queue_command command = {.operation = __func__, .bytes = size, .can_block = true};
    struct operand mapped = {.name = "the buffer", .handle = buffer};
    if (command_begin(k, &command, when) || check_range(k, __func__, &mapped, offset, size) ||
        flags_check_map_access(k, __func__, &access) || check_map(k, __func__, &mapped, access))
        return NULL;
    if (size == 0)
        return command_end_empty(k, &command) ? NULL : &nothing;
    cl_int status = CL_SUCCESS;
    struct buffer_mapping made = {.buffer = buffer, .queue = command.queue, .size = size};
    made.pointer = clEnqueueMapBuffer(command.queue, buffer, command.block, access, offset, size,
                                      COMMAND_EVENTS(&command), &status);
    struct buffer_mapping *mapping = status ? NULL : remember(k, __func__, made);
    if (mapping)
        mapped_add(k, &mapping->range, buffer, &mapped.facts, offset, size, access);
    void *pointer = mapping ? mapping->pointer : NULL;
    if (!command_end(k, &command, status, "clEnqueueMapBuffer"))
        return pointer;
    /* The caller gets no pointer, so the mapping is undone here. */
    kiln_unmap(k, buffer, pointer, KILN_ASYNC());
    return NULL;
}

static struct buffer_mapping *find(const struct mappings *mappings, cl_mem buffer,
                                   const void *pointer)
{
    struct buffer_mapping *mapping;
    LL_FOREACH (mappings ? mappings->list : NULL, mapping)
        if (mapping->buffer == buffer && mapping->pointer == pointer)
            break;
    return mapping;
}

cl_int kiln_unmap(kiln *k, cl_mem buffer, void *pointer, const kiln_when *when)
{
    if (state_is_unusable(k))
        return state_skipped(k);
    struct mappings *mappings = owned_find_singleton(k, &mappings_kind);
    struct buffer_mapping *mapping = find(mappings, buffer, pointer);
    struct queue_command command = {.operation = __func__, .bytes = mapping ? mapping->size : 0};
    cl_int status = command_begin(k, &command, when);
    if (!pointer || pointer == &nothing)
        return status ? status : command_end_empty(k, &command);
    if (!mapping)
        return status ? status
                      : state_fail(k, __func__, CL_INVALID_VALUE,
                                   "this kiln has no mapping of that buffer at that pointer");
    bool is_queued = false;
    if (!status) {
        status = clEnqueueUnmapMemObject(command.queue, buffer, pointer, COMMAND_EVENTS(&command));
        is_queued = status == CL_SUCCESS;
        status = command_end(k, &command, status, "clEnqueueUnmapMemObject");
    }
    if (!is_queued) {
        unmap_regardless(mapping);
        if (!when || !when->async)
            clFinish(mapping->queue);
    }
    forget(k, mappings, mapping);
    return status;
}
