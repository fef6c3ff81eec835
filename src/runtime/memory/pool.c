/* The pool of scratch buffers. */
#include "runtime/memory/pool.h"

#include "runtime/state.h"

#include <kiln/scratch.h>

#include <stdlib.h>
#include <utlist.h>

#define MOST_IDLE_BLOCKS 64
#define SMALLEST_BLOCK 256

/* The list is in the order of last use, oldest first. */
struct pool_block {
    struct pool_block *prev, *next;
    cl_mem buffer;
    cl_command_queue queue; /* retained, so that no later queue gets its address */
    size_t size;
    size_t users;
};

static void drop(kiln *k, struct pool_block *block)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
    DL_DELETE(k->pool.blocks, block);
    clReleaseMemObject(block->buffer);
    clReleaseCommandQueue(block->queue);
    free(block);
}

static void trim_to(kiln *k, uint64_t limit)
{
    uint64_t size = 0;
    size_t count = 0;
    struct pool_block *block, *following;
    DL_FOREACH (k->pool.blocks, block) {
        size += block->users ? 0 : block->size;
        count += !block->users;
    }
    DL_FOREACH_SAFE (k->pool.blocks, block, following) {
        if (!block->users && (size > limit || count > MOST_IDLE_BLOCKS)) {
            size -= block->size;
            count--;
            drop(k, block);
        }
    }
}

static void trim(kiln *k)
{
    trim_to(k, k->pool.has_limit ? k->pool.limit : k->device->global_memory / 8);
}

/* The smallest idle block that is large enough, unless that would waste more than half of it. */
static struct pool_block *find_idle(const kiln *k, cl_command_queue queue, size_t size)
{
    struct pool_block *best = NULL;
    for (struct pool_block *block = k->pool.blocks; block; block = block->next)
        if (!block->users && block->queue == queue && block->size >= size &&
            block->size / 2 <= size && (!best || block->size < best->size))
            best = block;
    return best;
}

/* A job whose size creeps up would otherwise leave a block behind at each step. */
static void drop_outgrown(kiln *k, cl_command_queue queue, size_t size)
{
    struct pool_block *block, *following;
    DL_FOREACH_SAFE (k->pool.blocks, block, following)
        if (!block->users && block->queue == queue && block->size < size &&
            block->size > size - size / 8)
            drop(k, block);
}

static bool is_in_order(cl_command_queue queue)
{
    cl_command_queue_properties properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    return !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

cl_mem pool_take(kiln *k, const char *operation, cl_command_queue queue, size_t size)
{
    size = size < SMALLEST_BLOCK ? SMALLEST_BLOCK : size;
    struct pool_block *block = find_idle(k, queue, size);
    if (block) {
        clRetainMemObject(block->buffer);
        return block->buffer;
    }
    drop_outgrown(k, queue, size);
    if (size + size / 256 <= k->device->max_allocation)
        size += size / 256;
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(kiln_context(k), CL_MEM_READ_WRITE, size, NULL, &status);
    if (state_check_call(k, operation, status, "clCreateBuffer"))
        return NULL;
    if (is_in_order(queue) && (block = malloc(sizeof *block))) {
        *block = (struct pool_block){.buffer = buffer, .queue = queue, .size = size};
        clRetainMemObject(buffer);
        clRetainCommandQueue(queue);
        DL_APPEND(k->pool.blocks, block);
    }
    return buffer;
}

void pool_add_user(kiln *k, cl_mem buffer)
{
    struct pool_block *block;
    DL_SEARCH_SCALAR(k->pool.blocks, block, buffer, buffer);
    if (block)
        block->users++;
}

void pool_remove_user(kiln *k, cl_mem buffer, bool reusable)
{
    struct pool_block *block;
    DL_SEARCH_SCALAR(k->pool.blocks, block, buffer, buffer);
    if (block && !reusable) {
        drop(k, block);
    } else if (block && --block->users == 0) {
        DL_DELETE(k->pool.blocks, block);
        DL_APPEND(k->pool.blocks, block);
        trim(k);
    }
}

void pool_close(kiln *k)
{
    while (k->pool.blocks)
        drop(k, k->pool.blocks);
}

cl_int kiln_scratch_trim(kiln *k)
{
    if (state_check(k))
        return kiln_status(k);
    trim_to(k, 0);
    return CL_SUCCESS;
}

cl_int kiln_scratch_limit(kiln *k, uint64_t bytes)
{
    if (state_check(k))
        return kiln_status(k);
    k->pool.has_limit = true;
    k->pool.limit = bytes;
    trim(k);
    return CL_SUCCESS;
}

uint64_t kiln_scratch_size(const kiln *k)
{
    uint64_t size = 0;
    for (const struct pool_block *block = k ? k->pool.blocks : NULL; block; block = block->next)
        size += block->size;
    return size;
}
