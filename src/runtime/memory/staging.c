/* Large transfers with pageable memory, through pinned memory and on several threads.
 *
 * The bus is several times faster than one core's memcpy, which is all that NVIDIA's driver (580)
 * spends on pageable memory. Here each thread takes the next piece of the transfer, and copies it
 * through one of its two slots while the device works on the other. No thread outlives the call. */
#include "runtime/memory/staging.h"

#include "runtime/memory/map.h"
#include "runtime/memory/route.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/param.h>

struct staging {
    struct owned owned;
    char *pinned[MOST_STAGING_THREADS]; /* two slots each; mapped when first needed */
};

static const struct owned_kind staging_kind = {0};

struct staging_job {
    const struct transfer *transfer;
    cl_command_queue queue;
    size_t piece_size;
    atomic_size_t taken; /* bytes */
    atomic_int status;
};

struct staging_worker {
    struct staging_job *job;
    char *pinned;
    pthread_t thread;
};

struct slot {
    char *pinned;
    size_t start, size; /* within the transfer */
    cl_event moved;     /* NULL while the slot is free */
};

static cl_int enqueue(const struct staging_job *job, struct slot *slot)
{
    const struct transfer *transfer = job->transfer;
    size_t offset = transfer->offset + slot->start;
    if (transfer->direction == TO_HOST)
        return clEnqueueReadBuffer(job->queue, transfer->buffer.handle, CL_FALSE, offset,
                                   slot->size, slot->pinned, 0, NULL, &slot->moved);
    return clEnqueueWriteBuffer(job->queue, transfer->buffer.handle, CL_FALSE, offset, slot->size,
                                slot->pinned, 0, NULL, &slot->moved);
}

static cl_int await(struct slot *slot)
{
    cl_int status = clWaitForEvents(1, &slot->moved);
    clReleaseEvent(slot->moved);
    slot->moved = NULL;
    return status;
}

static void start_piece(struct staging_job *job, struct slot *slot)
{
    const struct transfer *transfer = job->transfer;
    slot->start = atomic_fetch_add(&job->taken, job->piece_size);
    if (slot->start >= transfer->size || job->status)
        return;
    slot->size = MIN(job->piece_size, transfer->size - slot->start);
    if (transfer->direction == TO_DEVICE)
        memcpy(slot->pinned, transfer->host + slot->start, slot->size);
    cl_int status = enqueue(job, slot);
    if (status || (status = clFlush(job->queue)))
        job->status = status;
}

static void finish_piece(struct staging_job *job, struct slot *slot)
{
    cl_int status = await(slot);
    if (status)
        job->status = status;
    else if (job->transfer->direction == TO_HOST)
        memcpy(job->transfer->host + slot->start, slot->pinned, slot->size);
}

static void *work(void *argument)
{
    struct staging_worker *worker = argument;
    struct slot slots[2] = {{.pinned = worker->pinned}, {.pinned = worker->pinned + LARGEST_PIECE}};
    size_t step = 0;
    do {
        struct slot *slot = &slots[step++ % 2];
        if (slot->moved)
            finish_piece(worker->job, slot);
        start_piece(worker->job, slot);
    } while (slots[0].moved || slots[1].moved);
    return NULL;
}

/* The first worker is the calling thread. One that cannot start leaves its share to the others. */
static void run_workers(struct staging_worker *workers, size_t count)
{
    /* Workers block every signal but those of a fault in the caller's memory. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    size_t started = 1;
    while (started < count &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    work(&workers[0]);
    for (size_t i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
}

/* Earlier commands may still be filling the host memory. Transferring the first byte waits for
 * exactly those on any kind of queue, where clFinish could wait for more. */
static cl_int wait_for_earlier_work(const struct staging_job *job)
{
    if (job->transfer->direction == TO_HOST)
        return CL_SUCCESS;
    struct slot first = {.pinned = job->transfer->host, .size = 1};
    cl_int status = enqueue(job, &first);
    return status ? status : await(&first);
}

static bool can_stage(const kiln *k, const struct queue_command *command,
                      const struct transfer *transfer)
{
    /* No single event would describe the pieces. */
    if (command->is_async || command->callers_event)
        return false;
    return !(transfer->buffer.facts.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) &&
           !map_contains(k, transfer->host);
}

/* Returns how many of the wanted workers have pinned memory. */
static size_t prepare_workers(kiln *k, const char *operation, struct staging_job *job,
                              struct staging_worker *workers, size_t wanted)
{
    struct staging *staging = owned_singleton(k, operation, &staging_kind, sizeof *staging);
    size_t count = 0;
    for (; staging && count < wanted; count++) {
        char **pinned = &staging->pinned[count];
        if (!*pinned && !(*pinned = map_pinned(k, operation, job->queue, 2 * LARGEST_PIECE)))
            break;
        workers[count] = (struct staging_worker){.job = job, .pinned = *pinned};
    }
    return count;
}

bool staging_try(kiln *k, struct queue_command *command, const struct transfer *transfer)
{
    struct staging_plan plan = route_plan_staging(k, command);
    if (!plan.threads || !can_stage(k, command, transfer))
        return false;
    struct staging_job job = {
        .transfer = transfer, .queue = command->queue, .piece_size = plan.piece_size};
    struct staging_worker workers[MOST_STAGING_THREADS];
    size_t count = prepare_workers(k, command->operation, &job, workers, plan.threads);
    if (count == 0)
        return kiln_status(k) != CL_SUCCESS;
    job.status = wait_for_earlier_work(&job);
    if (!job.status)
        run_workers(workers, count);
    command_end(k, command, job.status,
                transfer->direction == TO_HOST ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer");
    return true;
}
