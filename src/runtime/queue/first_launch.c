/* Launches for which the driver may have to compile. */
#include "runtime/queue/first_launch.h"

#include "base/clock.h"
#include "base/table.h"
#include "os/at_exit.h"
#include "os/children.h"
#include "runtime/fork.h"
#include "runtime/queue/event_status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* PoCL has other code for a range that reaches this size along any axis. */
#define LARGE_RANGE 65535

/* How many seconds exit() waits for the compiler, and for a queued launch to start. A launch may
 * never start if it is behind an endless kernel or a user event. */
#define COMPILE_TIMEOUT 60
#define QUEUED_TIMEOUT 5

struct first_launch {
    struct first_launch *prev, *next;
    cl_event event;
    const struct launch_history *history;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct first_launch *_Atomic pending; /* oldest first; changed with the mutex held */
static atomic_int background_builds;

static uint32_t shape_of(const struct enqueued_launch *launch)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    /* Without a local size, the driver derives one from the global size. */
    const size_t *sizes = launch->local ? launch->local : launch->global;
    uint64_t hash = (uintptr_t)launch->kernel ^ (uintptr_t)launch->queue << 20;
    bool is_large = false;
    for (cl_uint i = 0; i < launch->dimensions; i++) {
        hash = (hash * odd >> 7) + sizes[i];
        is_large |= launch->global[i] >= LARGE_RANGE;
    }
    hash = hash * 8 + (is_large ? 4 : 0) + (launch->local ? 2 : 0) + (launch->offset ? 1 : 0);
    return (uint32_t)(hash * odd >> 32) | 1;
}

/* With the mutex held. */
static void drop(struct first_launch *launch)
{
    struct first_launch *list = pending;
    DL_DELETE(list, launch); /* NOLINT(clang-analyzer-core.NullDereference): it is in the list. */
    clReleaseEvent(launch->event);
    if (launch->history->keeps_statuses)
        children_restore();
    /* Last, since a kiln that finds the list empty takes no lock before it frees its history. */
    pending = list;
    free(launch);
}

void first_launch_collect(const struct launch_history *closing)
{
    if (!pending)
        return;
    pthread_mutex_lock(&mutex);
    for (struct first_launch *launch = pending, *next; launch; launch = next) {
        next = launch->next;
        if (launch->history == closing || event_status(launch->event) <= CL_RUNNING)
            drop(launch);
    }
    pthread_mutex_unlock(&mutex);
}

/* CL_SUBMITTED if the driver may be compiling, else CL_QUEUED if a launch is waiting to start, else
 * CL_COMPLETE. The lock is only tried, since exit() may come from a signal handler that interrupted
 * its holder. */
static cl_int most_urgent_status(void)
{
    if (pthread_mutex_trylock(&mutex))
        return CL_QUEUED;
    cl_int urgent = CL_COMPLETE;
    for (const struct first_launch *launch = pending; launch && urgent != CL_SUBMITTED;
         launch = launch->next) {
        cl_int status = event_status(launch->event);
        cl_command_queue queue = NULL;
        /* Rusticl begins nothing before a flush. */
        if (status == CL_QUEUED &&
            !clGetEventInfo(launch->event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL))
            clFlush(queue);
        urgent = status > CL_RUNNING ? status : urgent;
    }
    pthread_mutex_unlock(&mutex);
    return urgent;
}

static void await_launches(void *unused)
{
    (void)unused;
    double start = clock_now(), last_compile = start;
    while (!fork_has_lost_drivers && clock_now() - start < COMPILE_TIMEOUT) {
        cl_int status = most_urgent_status();
        if (status == CL_SUBMITTED)
            last_compile = clock_now();
        if (status == CL_COMPLETE || clock_now() - last_compile > QUEUED_TIMEOUT)
            break;
        clock_pause(start);
    }
}

static void await_builds_and_launches(void *unused)
{
    for (double start = clock_now();
         background_builds && !fork_has_lost_drivers && clock_now() - start < COMPILE_TIMEOUT;)
        clock_pause(start);
    await_launches(unused);
}

/* Only the main thread and threads that launch through Kiln wait in exit(). A driver's own thread
 * may call exit() in the middle of a compile, and must not wait for itself. */
static _Thread_local bool waits_at_exit;

__attribute__((constructor)) static void register_exit_handler(void)
{
    waits_at_exit = true;
    at_exit_of_thread(await_builds_and_launches);
}

static void add(const struct launch_history *history, struct first_launch *launch, cl_event event)
{
    if (!waits_at_exit)
        at_exit_of_thread(await_launches);
    waits_at_exit = true;
    *launch = (struct first_launch){.event = event, .history = history};
    pthread_mutex_lock(&mutex);
    struct first_launch *list = pending;
    DL_APPEND(list, launch);
    pending = list;
    /* So that the list stays short in a program that never waits. */
    while (pending != launch && event_status(pending->event) <= CL_RUNNING)
        drop(pending);
    pthread_mutex_unlock(&mutex);
}

static cl_int enqueue(const struct enqueued_launch *launch, cl_event *event)
{
    return clEnqueueNDRangeKernel(launch->queue, launch->kernel, launch->dimensions, launch->offset,
                                  launch->global, launch->local, launch->after_count, launch->after,
                                  event);
}

cl_int first_launch_enqueue(struct launch_history *history, const struct enqueued_launch *launch)
{
    uint32_t shape = shape_of(launch), *known = &history->shapes[shape >> 24];
    if (*known == shape)
        return enqueue(launch, launch->event);
    struct first_launch *first = malloc(sizeof *first);
    if (!first)
        return CL_OUT_OF_HOST_MEMORY;
    if (history->keeps_statuses)
        children_keep_statuses();
    cl_event event = NULL;
    cl_int status = enqueue(launch, &event);
    if (status) {
        if (history->keeps_statuses)
            children_restore();
        free(first);
        return status;
    }
    if (launch->event)
        clRetainEvent(*launch->event = event);
    *known = shape;
    add(history, first, event);
    return CL_SUCCESS;
}

void first_launch_forget_shapes(struct launch_history *history)
{
    memset(history->shapes, 0, sizeof history->shapes);
}

void first_launch_count_build(int change)
{
    background_builds += change;
}
