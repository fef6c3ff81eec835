/* Allocations of shared virtual memory, found from any pointer into them by any kiln. */
#include "runtime/svm/allocation.h"

#include "base/array.h"
#include "runtime/memory/flags.h"
#include "runtime/owned.h"
#include "runtime/queue/queue.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#define OPERATION "kiln_svm_alloc"

/* What every driver gives, and the most that PoCL can be asked for. */
#define DRIVER_ALIGNMENT sizeof(cl_long16)

struct span {
    uintptr_t start, end;
};

struct svm_mapping {
    void *pointer;
    size_t size;
    cl_map_flags access;
};

struct allocation {
    struct owned owned; /* its handle is the aligned pointer */
    struct span span;   /* from there to the end of the driver's block */
    void *block;
    size_t size;
    bool is_fine_grained;
    cl_context context;
    ARRAY(cl_command_queue) queues; /* retained */
    ARRAY(struct svm_mapping) mappings;
};

/* All allocations of the process, in a search tree by address. The mutex also guards each
 * allocation's lists. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *spans;

static int compare_spans(const void *first, const void *second)
{
    const struct span *a = first, *b = second;
    return a->end <= b->start ? -1 : b->end <= a->start;
}

/* Needs the lock. */
static struct allocation *find(const void *pointer)
{
    struct span span = {(uintptr_t)pointer, (uintptr_t)pointer + 1};
    char *const *node = tfind(&span, &spans, compare_spans);
    return node ? (struct allocation *)(void *)(*node - offsetof(struct allocation, span)) : NULL;
}

static bool has_queue(const struct allocation *allocation, cl_command_queue queue)
{
    for (size_t i = 0; i < allocation->queues.count; i++)
        if (allocation->queues.items[i] == queue)
            return true;
    return false;
}

static cl_map_flags mapped_for(const struct allocation *allocation, const void *pointer)
{
    const struct svm_mapping *mappings = allocation->mappings.items;
    cl_map_flags access = 0;
    for (size_t i = 0; i < allocation->mappings.count; i++)
        if ((uintptr_t)pointer - (uintptr_t)mappings[i].pointer < mappings[i].size)
            access |= mappings[i].access;
    return allocation->is_fine_grained ? 0 : access;
}

cl_int allocation_use(kiln *k, const char *operation, const void *pointer, cl_command_queue queue,
                      struct allocation_position *position)
{
    *position = (struct allocation_position){0};
    pthread_mutex_lock(&mutex);
    struct allocation *allocation = find(pointer);
    bool is_foreign = allocation && allocation->context != kiln_context(k), failed = false;
    if (allocation && !is_foreign) {
        *position = (struct allocation_position){true, (uintptr_t)pointer - allocation->span.start,
                                                 allocation->size, mapped_for(allocation, pointer)};
        if (!has_queue(allocation, queue) && !(failed = !ARRAY_PUSH(&allocation->queues, queue)))
            clRetainCommandQueue(queue);
    }
    pthread_mutex_unlock(&mutex);
    if (is_foreign)
        return state_fail(k, operation, CL_INVALID_CONTEXT,
                          "the shared virtual memory belongs to another context");
    return failed ? state_out_of_memory(k, operation) : CL_SUCCESS;
}

bool allocation_add_mapping(void *pointer, size_t size, cl_map_flags access)
{
    pthread_mutex_lock(&mutex);
    struct allocation *allocation = find(pointer);
    bool added = allocation &&
                 ARRAY_PUSH(&allocation->mappings, (struct svm_mapping){pointer, size, access});
    pthread_mutex_unlock(&mutex);
    return added;
}

bool allocation_remove_mapping(const kiln *k, const void *pointer)
{
    pthread_mutex_lock(&mutex);
    struct allocation *allocation = find(pointer);
    bool found = false;
    if (allocation && allocation->context == kiln_context(k)) {
        struct svm_mapping *mappings = allocation->mappings.items;
        size_t count = allocation->mappings.count, i = 0;
        while (i < count && mappings[i].pointer != pointer)
            i++;
        if ((found = i < count))
            mappings[i] = mappings[--allocation->mappings.count];
    }
    pthread_mutex_unlock(&mutex);
    return found;
}

/* Finishes every queue that has used the allocation. The lock is dropped for each wait, so the list
 * may grow meanwhile. */
static void finish_queues(const void *pointer)
{
    for (size_t i = 0;; i++) {
        pthread_mutex_lock(&mutex);
        const struct allocation *allocation = find(pointer);
        cl_command_queue queue =
            allocation && i < allocation->queues.count ? allocation->queues.items[i] : NULL;
        pthread_mutex_unlock(&mutex);
        if (!queue)
            return;
        clFinish(queue);
    }
}

/* Unmaps on a queue that has used the memory, since the active one may be on a device without
 * SVM. */
void allocation_unmap_now(void *pointer)
{
    finish_queues(pointer);
    pthread_mutex_lock(&mutex);
    const struct allocation *allocation = find(pointer);
    cl_command_queue queue = allocation ? allocation->queues.items[0] : NULL;
    pthread_mutex_unlock(&mutex);
    cl_event event; /* see kiln_svm_map_sized() */
    if (queue && !clEnqueueSVMUnmap(queue, pointer, 0, NULL, &event)) {
        clFinish(queue);
        clReleaseEvent(event);
    }
}

static void destroy_allocation(kiln *k, struct owned *owned)
{
    struct allocation *allocation = (struct allocation *)owned;
    queue_wait_all(k, "kiln_release");
    finish_queues(owned->handle);
    for (size_t i = 0; i < allocation->mappings.count; i++)
        allocation_unmap_now(allocation->mappings.items[i].pointer);
    pthread_mutex_lock(&mutex);
    tdelete(&allocation->span, &spans, compare_spans);
    pthread_mutex_unlock(&mutex);
    clSVMFree(allocation->context, allocation->block);
    for (size_t i = 0; i < allocation->queues.count; i++)
        clReleaseCommandQueue(allocation->queues.items[i]);
    ARRAY_FREE(&allocation->queues);
    ARRAY_FREE(&allocation->mappings);
    free(allocation);
}

static const struct owned_kind allocation_kind = {.destroy = destroy_allocation};

cl_int allocation_require(kiln *k, const char *operation, const kiln_device_info *device,
                          cl_device_svm_capabilities wanted)
{
    cl_device_svm_capabilities missing = wanted & ~device->svm;
    if (!missing)
        return CL_SUCCESS;
    const char *feature = "atomics in ";
    if (!device->svm)
        feature = "";
    else if (missing & CL_DEVICE_SVM_FINE_GRAIN_BUFFER)
        feature = "fine-grained ";
    return state_fail(k, operation, CL_INVALID_OPERATION, "%s has no %sshared virtual memory",
                      device->name, feature);
}

static cl_int read_options(kiln *k, kiln_svm_options *own, const kiln_svm_options *given,
                           size_t element_alignment)
{
    if (state_read_sized(k, OPERATION, own, sizeof *own, given,
                         SIZE_THROUGH(kiln_svm_options, access)))
        return kiln_status(k);
    const size_t alignments[] = {own->alignment, element_alignment, DRIVER_ALIGNMENT};
    for (size_t i = 0; i < COUNT_OF(alignments); i++) {
        if (alignments[i] & (alignments[i] - 1))
            return state_fail(k, OPERATION, CL_INVALID_VALUE,
                              "the alignment %zu is not a power of two", alignments[i]);
        own->alignment = alignments[i] > own->alignment ? alignments[i] : own->alignment;
    }
    own->fine_grain |= own->atomics;
    if (flags_check_kernel_access(k, OPERATION, &own->access))
        return kiln_status(k);
    return allocation_require(k, OPERATION, k->device,
                              CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
                                  (own->fine_grain ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0U) |
                                  (own->atomics ? CL_DEVICE_SVM_ATOMICS : 0U));
}

/* The block has room to align the pointer, and one byte more, so that the address just past the
 * end is never somebody else's memory and can be refused. */
static cl_int measure(kiln *k, size_t element_size, size_t count, size_t alignment,
                      size_t *block_size)
{
    if (!element_size)
        return state_fail(k, OPERATION, CL_INVALID_BUFFER_SIZE, "the elements have no size");
    if (__builtin_mul_overflow(element_size, count, block_size) ||
        __builtin_add_overflow(*block_size, alignment - DRIVER_ALIGNMENT + 1, block_size) ||
        *block_size > k->device->max_allocation)
        return state_fail(k, OPERATION, CL_INVALID_BUFFER_SIZE,
                          "%zu elements of %zu bytes, aligned to %zu, do not fit in the %" PRIu64
                          " bytes that %s allows in one allocation",
                          count, element_size, alignment, k->device->max_allocation,
                          k->device->name);
    return CL_SUCCESS;
}

static void *own_block(kiln *k, char *block, size_t block_size, size_t size,
                       const kiln_svm_options *options)
{
    char *pointer = block + (-(uintptr_t)block & (options->alignment - 1));
    struct allocation *allocation = malloc(sizeof *allocation);
    if (allocation) {
        *allocation = (struct allocation){
            .owned = {.handle = pointer, .kind = &allocation_kind},
            .span = {(uintptr_t)pointer, (uintptr_t)block + block_size},
            .block = block,
            .size = size,
            .is_fine_grained = options->fine_grain,
            .context = kiln_context(k),
        };
        pthread_mutex_lock(&mutex);
        bool added = tsearch(&allocation->span, &spans, compare_spans) != NULL;
        pthread_mutex_unlock(&mutex);
        if (added)
            return owned_add(k, OPERATION, &allocation->owned) ? NULL : pointer;
    }
    free(allocation);
    clSVMFree(kiln_context(k), block);
    state_out_of_memory(k, OPERATION);
    return NULL;
}

void *kiln_svm_alloc_sized(kiln *k, size_t element_size, size_t element_alignment, size_t count,
                           const kiln_svm_options *options)
{
    kiln_svm_options own;
    size_t block_size = 0;
    if (state_check(k) || read_options(k, &own, options, element_alignment) ||
        measure(k, element_size, count, own.alignment, &block_size))
        return NULL;
    cl_svm_mem_flags flags = own.access | (own.fine_grain ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0U) |
                             (own.atomics ? CL_MEM_SVM_ATOMICS : 0U);
    char *block = clSVMAlloc(kiln_context(k), flags, block_size, DRIVER_ALIGNMENT);
    if (block)
        return own_block(k, block, block_size, element_size * count, &own);
    state_fail(k, OPERATION, CL_MEM_OBJECT_ALLOCATION_FAILURE,
               "%s cannot give %zu bytes of shared virtual memory", k->device->name, block_size);
    return NULL;
}
