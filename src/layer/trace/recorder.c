/* Records the application's commands as they end, and writes them to the trace file. */
#include "layer/trace/recorder.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/table.h"
#include "layer/layer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#define WRITE_SIZE 65536
#define POLL_INTERVAL 64
#define EXIT_TIMEOUT_SECONDS 5

struct traced_queue {
    UT_hash_handle hh;
    cl_command_queue handle;
    struct queue_facts facts;
    struct track track;
    struct traced_command *commands;  /* pending, oldest first */
    struct traced_queue *prev, *next; /* in busy_queues, while it has pending commands */
    size_t command_count;             /* of all commands so far */
};

struct traced_command {
    UT_hash_handle hh;
    cl_event event;
    struct traced_queue *queue;
    struct traced_command *prev, *next;
    bool is_pending;
    unsigned holds; /* one while it is pending, and one for each thread that uses it unlocked */
    struct trace_span span;
    char name[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct traced_queue *queues, *busy_queues;
static struct traced_command *commands;
static struct buffer events;
static bool has_warned, is_exiting;
static pthread_t exiting_thread;
static atomic_bool is_closed;
static atomic_size_t holders; /* how many holds threads have, over all commands */

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void write_locked(void)
{
    struct error error = {0};
    if (trace_append(layer_settings.trace, &events, &error) && !has_warned) {
        log_warning(&(struct log){.level = KILN_LOG_WARN}, "%s", error_text(&error));
        has_warned = true;
    }
    error_clear(&error);
}

/* Writes once `size` bytes are waiting. During exit only the exiting thread writes, since the
 * process could end in the middle of another thread's write. */
static void write_at_least(size_t size)
{
    bool is_due = is_exiting ? events.size && pthread_equal(pthread_self(), exiting_thread)
                             : events.size >= size;
    if (is_due)
        write_locked();
}

/* The wait is limited because exit() may come from a signal handler that interrupted the holder. */
void recorder_write_at_exit(void)
{
    struct timespec limit = {.tv_sec = time(NULL) + EXIT_TIMEOUT_SECONDS};
    if (pthread_mutex_timedlock(&mutex, &limit))
        return;
    is_exiting = true;
    exiting_thread = pthread_self();
    write_at_least(1);
    unlock();
}

void recorder_close(void)
{
    is_closed = true;
    for (double start = clock_now(); holders && clock_now() - start < EXIT_TIMEOUT_SECONDS;)
        clock_pause(start);
    recorder_write_at_exit();
}

static void leave_events_to_parent(void)
{
    buffer_free(&events);
    holders = 0;
    unlock();
}

static void register_fork_handlers(void)
{
    pthread_atfork(lock, unlock, leave_events_to_parent);
}

/* The events are not released, because their driver may have been unloaded. */
static void forget_all_locked(void)
{
    struct traced_queue *queue = queues;
    HASH_CLEAR(hh, commands);
    HASH_CLEAR(hh, queues);
    busy_queues = NULL;
    for (struct traced_queue *following; queue; queue = following) {
        following = queue->hh.next;
        for (struct traced_command *command = queue->commands, *later; command; command = later) {
            later = command->next;
            free(command);
        }
        free(queue);
    }
}

bool recorder_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handlers);
    lock();
    forget_all_locked();
    is_closed = is_exiting = has_warned = false;
    write_locked();
    bool is_writable = !has_warned;
    unlock();
    return is_writable;
}

static struct traced_queue *find_queue(cl_command_queue handle)
{
    struct traced_queue *queue;
    HASH_FIND_PTR(queues, &handle, queue);
    return queue;
}

static struct traced_queue *make_queue(cl_command_queue handle)
{
    struct traced_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NULL;
    queue->handle = handle;
    HASH_ADD_PTR(queues, handle, queue);
    if (TABLE_ADDED(queue))
        return queue;
    free(queue);
    return NULL;
}

bool recorder_add_queue(cl_command_queue handle, const struct queue_facts *facts)
{
    struct track track = track_of(&next, handle);
    lock();
    struct traced_queue *queue = find_queue(handle);
    if (queue || (queue = make_queue(handle))) {
        queue->facts = *facts;
        queue->track = track;
    }
    unlock();
    return queue != NULL;
}

struct queue_facts recorder_queue(cl_command_queue handle)
{
    lock();
    const struct traced_queue *queue = find_queue(handle);
    struct queue_facts facts = queue ? queue->facts : (struct queue_facts){0};
    unlock();
    return facts;
}

void recorder_stop_tracing(cl_command_queue handle)
{
    lock();
    struct traced_queue *queue = find_queue(handle);
    if (queue)
        queue->facts.is_traced = false;
    unlock();
}

/* Keeps a command alive for use outside the lock. Returns NULL for NULL, or if the recorder is
 * closed. The hold is counted before that check, so that recorder_close() cannot miss it. */
static struct traced_command *hold_locked(struct traced_command *command)
{
    holders++;
    if (!command || is_closed) {
        holders--;
        return NULL;
    }
    command->holds++;
    return command;
}

static struct traced_command *hold_command(cl_event event)
{
    struct traced_command *command;
    lock();
    HASH_FIND_PTR(commands, &event, command);
    command = hold_locked(command);
    unlock();
    return command;
}

static struct traced_command *hold_oldest(const struct traced_queue *queue)
{
    lock();
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): being listed is a hold. */
    struct traced_command *command = hold_locked(queue->commands);
    unlock();
    return command;
}

static void release_hold(struct traced_command *command)
{
    lock();
    bool is_last = --command->holds == 0;
    unlock();
    if (is_last) {
        next.clReleaseEvent(command->event);
        free(command);
    }
    holders--;
}

static void retire_locked(struct traced_command *command, struct timing timing)
{
    struct traced_queue *queue = command->queue;
    command->is_pending = false;
    command->holds--;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a pending command is in the table. */
    HASH_DEL(commands, command);
    DL_DELETE(queue->commands, command);
    if (!queue->commands)
        DL_DELETE(busy_queues, queue);
    if (!timing.is_known)
        return;
    track_place(&queue->track, timing, &command->span, &events);
    trace_add_span(&events, &command->span);
    write_at_least(WRITE_SIZE);
}

/* Records the command if it has ended, releases the caller's hold, and returns whether it has
 * ended. Each thread reads the times itself, so that none returns before the span is recorded. */
static bool check_held(struct traced_command *command)
{
    cl_int status = CL_INVALID_EVENT;
    next.clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                        NULL);
    bool has_ended = status <= CL_COMPLETE;
    if (has_ended) {
        struct timing timing = status ? (struct timing){0} : timing_read(&next, command->event);
        lock();
        if (command->is_pending)
            retire_locked(command, timing);
        unlock();
    }
    release_hold(command);
    return has_ended;
}

void recorder_poll_event(cl_event event)
{
    struct traced_command *command = hold_command(event);
    if (command)
        check_held(command);
}

static void poll_queue(const struct traced_queue *queue)
{
    struct traced_command *command = hold_oldest(queue);
    while (command && check_held(command))
        command = hold_oldest(queue);
}

void recorder_flush(void)
{
    ARRAY(const struct traced_queue *) busy = {0};
    lock();
    for (const struct traced_queue *queue = busy_queues; queue; queue = queue->next)
        ARRAY_PUSH(&busy, queue);
    unlock();
    for (size_t i = 0; i < busy.count; i++)
        poll_queue(busy.items[i]);
    ARRAY_FREE(&busy);
    lock();
    write_at_least(1);
    unlock();
}

static void CL_CALLBACK on_end(cl_event event, cl_int status, void *unused)
{
    (void)status;
    (void)unused;
    recorder_poll_event(event);
}

static bool insert_locked(struct traced_command *command, struct traced_queue *queue)
{
    HASH_ADD_PTR(commands, event, command);
    if (!TABLE_ADDED(command))
        return false;
    if (!queue->commands)
        DL_APPEND(busy_queues, queue);
    DL_APPEND(queue->commands, command);
    command->queue = queue;
    command->is_pending = true;
    command->holds++;
    return true;
}

void recorder_add_command(cl_command_queue handle, cl_event event, const struct trace_span *span)
{
    struct traced_command *command = malloc(sizeof *command + span->name.size);
    if (!command) {
        next.clReleaseEvent(event);
        return;
    }
    *command = (struct traced_command){.event = event, .holds = 1, .span = *span};
    holders++;
    command->span.name.data = memcpy(command->name, span->name.data, span->name.size);
    lock();
    struct traced_queue *queue = find_queue(handle);
    bool is_inserted = queue && insert_locked(command, queue);
    bool is_poll_due = is_inserted && ++queue->command_count % POLL_INTERVAL == 0;
    unlock();
    if (is_inserted)
        next.clSetEventCallback(event, CL_COMPLETE, on_end, NULL);
    release_hold(command);
    if (is_poll_due)
        poll_queue(queue);
}

cl_int recorder_count_references(cl_event event, cl_uint *count)
{
    struct traced_command *command = hold_command(event);
    cl_int status =
        next.clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof *count, count, NULL);
    if (command) {
        --*count;
        release_hold(command);
    }
    return status;
}
