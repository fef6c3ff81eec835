/* Limits how many launches of one kernel run at once while its size changes. */
#include "runtime/kernel/overlap.h"

#include "base/clock.h"
#include "runtime/context.h"
#include "runtime/queue/event_status.h"

#include <stdlib.h>
#include <sys/param.h>

/* In seconds. A launch that has not begun by then may be waiting for the caller's user event. */
#define QUEUED_TIMEOUT 2.0

/* A queue's latest launch of a kernel. */
struct running_launch {
    const kiln *owner;
    cl_command_queue queue; /* never dereferenced; NULL if it is out of order */
    cl_event event;         /* retained; NULL if the slot is free */
};

/* The hash of a kernel's name picks the row. A collision only causes needless waiting. */
static struct running_launch running[64][2];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Launches on one in-order queue cannot overlap, so they share a slot. */
static cl_command_queue queue_if_in_order(cl_command_queue queue)
{
    cl_command_queue_properties properties = 0;
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    return properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE ? NULL : queue;
}

static struct running_launch *find_slot(struct running_launch *row, size_t count,
                                        cl_command_queue queue, bool has_timed_out)
{
    for (size_t i = 0; i < count; i++)
        if (queue && row[i].queue == queue)
            return &row[i];
    for (size_t i = 0; i < count; i++) {
        cl_int status = row[i].event ? event_status(row[i].event) : CL_COMPLETE;
        if (status <= CL_COMPLETE || (status == CL_QUEUED && has_timed_out))
            return &row[i];
    }
    return NULL;
}

struct running_launch *overlap_begin(kiln *k, struct queue_command *command)
{
    const struct target *target = &k->context->targets[command->device->index];
    size_t (*limit)(long release) = target->driver->most_overlapping_launches;
    size_t count = limit ? limit(strtol(command->device->driver, NULL, 10)) : 0;
    count = MIN(count, COUNT_OF(*running));
    /* A launch that waits for an event might never start, so no other may be made to wait for
     * it. */
    if (count == 0 || command->awaits_events || k->monitor.awaiting_count)
        return NULL;
    unsigned hash;
    HASH_VALUE(command->kernel, strlen(command->kernel), hash);
    cl_command_queue queue = queue_if_in_order(command->queue);
    for (double start = clock_now();; clock_pause(start)) {
        pthread_mutex_lock(&mutex);
        struct running_launch *slot = find_slot(running[hash % COUNT_OF(running)], count, queue,
                                                clock_now() - start > QUEUED_TIMEOUT);
        if (slot) {
            command->event_slot = &command->event;
            return slot;
        }
        pthread_mutex_unlock(&mutex);
    }
}

static void clear_slot(struct running_launch *slot)
{
    if (slot->event)
        clReleaseEvent(slot->event);
    *slot = (struct running_launch){0};
}

void overlap_end(kiln *k, struct running_launch *slot, const struct queue_command *command)
{
    if (command->event) {
        clear_slot(slot);
        clRetainEvent(command->event);
        *slot = (struct running_launch){k, queue_if_in_order(command->queue), command->event};
    }
    pthread_mutex_unlock(&mutex);
}

void overlap_forget(const kiln *k)
{
    pthread_mutex_lock(&mutex);
    for (size_t row = 0; row < COUNT_OF(running); row++)
        for (size_t i = 0; i < COUNT_OF(*running); i++)
            if (running[row][i].owner == k)
                clear_slot(&running[row][i]);
    pthread_mutex_unlock(&mutex);
}
