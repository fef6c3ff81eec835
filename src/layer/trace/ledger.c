/* The program's queues and pending commands, and their way into the file. */
#include "layer/trace/ledger.h"

#include "base/clock.h"
#include "base/table.h"
#include "layer/layer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#define WRITE_SIZE 65536
#define SWEEP_INTERVAL 64
#define EXIT_PATIENCE_SECONDS 5

struct queue {
    UT_hash_handle hh;
    cl_command_queue handle;
    struct queue_facts facts;
    struct track track;
    struct command *commands;  /* pending, oldest first */
    struct queue *prev, *next; /* among the busy, while it has any */
    size_t command_count;      /* ever */
};

struct command {
    UT_hash_handle hh;
    cl_event event;
    struct queue *queue;
    struct command *prev, *next;
    bool is_pending;
    unsigned holds; /* one while it is pending, and one for each thread that uses it unlocked */
    struct trace_span span;
    char name[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct queue *queues, *busy_queues;
static struct command *commands;
static struct buffer events;
static bool has_warned, is_exiting;
static pthread_t exiting_thread;
static atomic_bool is_closed;
static atomic_size_t holders; /* the threads' holds on all commands */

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

/* The process may end in the middle of any other thread's write, once one is exiting. */
static void write_at_least(size_t size)
{
    bool is_due = is_exiting ? events.size && pthread_equal(pthread_self(), exiting_thread)
                             : events.size >= size;
    if (is_due)
        write_locked();
}

/* The wait is limited because exit() may come from a signal handler that interrupted the holder. */
void ledger_write_at_exit(void)
{
    struct timespec limit = {.tv_sec = time(NULL) + EXIT_PATIENCE_SECONDS};
    if (pthread_mutex_timedlock(&mutex, &limit))
        return;
    is_exiting = true;
    exiting_thread = pthread_self();
    write_at_least(1);
    unlock();
}

void ledger_close(void)
{
    is_closed = true;
    for (double start = clock_now(); holders && clock_now() - start < EXIT_PATIENCE_SECONDS;)
        clock_pause(start);
    ledger_write_at_exit();
}

static void leave_events_to_parent(void)
{
    buffer_free(&events);
    holders = 0;
    unlock();
}

static void watch_forks(void)
{
    pthread_atfork(lock, unlock, leave_events_to_parent);
}

/* The events are not released, because their driver may have been unloaded. */
static void forget_all_locked(void)
{
    struct queue *queue = queues;
    HASH_CLEAR(hh, commands);
    HASH_CLEAR(hh, queues);
    busy_queues = NULL;
    for (struct queue *following; queue; queue = following) {
        following = queue->hh.next;
        for (struct command *command = queue->commands, *later; command; command = later) {
            later = command->next;
            free(command);
        }
        free(queue);
    }
}

bool ledger_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    lock();
    forget_all_locked();
    is_closed = is_exiting = has_warned = false;
    write_locked();
    bool is_writable = !has_warned;
    unlock();
    return is_writable;
}

static struct queue *find_queue(cl_command_queue handle)
{
    struct queue *queue;
    HASH_FIND_PTR(queues, &handle, queue);
    return queue;
}

static struct queue *make_queue(cl_command_queue handle)
{
    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NULL;
    queue->handle = handle;
    HASH_ADD_PTR(queues, handle, queue);
    if (TABLE_ADDED(queue))
        return queue;
    free(queue);
    return NULL;
}

bool ledger_add_queue(cl_command_queue handle, const struct queue_facts *facts)
{
    struct track track = track_of(&next, handle);
    lock();
    struct queue *queue = find_queue(handle);
    if (queue || (queue = make_queue(handle))) {
        queue->facts = *facts;
        queue->track = track;
    }
    unlock();
    return queue != NULL;
}

struct queue_facts ledger_queue(cl_command_queue handle)
{
    lock();
    const struct queue *queue = find_queue(handle);
    struct queue_facts facts = queue ? queue->facts : (struct queue_facts){0};
    unlock();
    return facts;
}

void ledger_stop_tracing(cl_command_queue handle)
{
    lock();
    struct queue *queue = find_queue(handle);
    if (queue)
        queue->facts.is_traced = false;
    unlock();
}

/* Returns NULL for NULL, and once the ledger is closed. The hold is counted before that is asked,
 * so that ledger_close() cannot miss it. */
static struct command *hold_locked(struct command *command)
{
    holders++;
    if (!command || is_closed) {
        holders--;
        return NULL;
    }
    command->holds++;
    return command;
}

static struct command *hold_command(cl_event event)
{
    struct command *command;
    lock();
    HASH_FIND_PTR(commands, &event, command);
    command = hold_locked(command);
    unlock();
    return command;
}

static struct command *hold_oldest(const struct queue *queue)
{
    lock();
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): being listed is a hold. */
    struct command *command = hold_locked(queue->commands);
    unlock();
    return command;
}

static void let_go(struct command *command)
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

static void retire_locked(struct command *command, struct timing timing)
{
    struct queue *queue = command->queue;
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

/* Gives up the caller's hold, and returns whether the command has ended. Each thread reads the
 * times itself, so that none goes on before the span is entered. */
static bool check_held(struct command *command)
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
    let_go(command);
    return has_ended;
}

void ledger_check(cl_event event)
{
    struct command *command = hold_command(event);
    if (command)
        check_held(command);
}

static void sweep(const struct queue *queue)
{
    struct command *command = hold_oldest(queue);
    while (command && check_held(command))
        command = hold_oldest(queue);
}

void ledger_settle(void)
{
    struct buffer busy = {0};
    lock();
    for (const struct queue *queue = busy_queues; queue; queue = queue->next)
        buffer_append(&busy, &queue, sizeof queue);
    unlock();
    for (size_t i = 0; i < BUFFER_COUNT(&busy, struct queue *); i++)
        sweep(BUFFER_ITEMS(&busy, struct queue *)[i]);
    buffer_free(&busy);
    lock();
    write_at_least(1);
    unlock();
}

static void CL_CALLBACK on_end(cl_event event, cl_int status, void *unused)
{
    (void)status;
    (void)unused;
    ledger_check(event);
}

static bool enter_locked(struct command *command, struct queue *queue)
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

void ledger_add_command(cl_command_queue handle, cl_event event, const struct trace_span *span)
{
    struct command *command = malloc(sizeof *command + span->name.size);
    if (!command) {
        next.clReleaseEvent(event);
        return;
    }
    *command = (struct command){.event = event, .holds = 1, .span = *span};
    holders++;
    command->span.name.data = memcpy(command->name, span->name.data, span->name.size);
    lock();
    struct queue *queue = find_queue(handle);
    bool is_entered = queue && enter_locked(command, queue);
    bool is_sweep_due = is_entered && ++queue->command_count % SWEEP_INTERVAL == 0;
    unlock();
    if (is_entered)
        next.clSetEventCallback(event, CL_COMPLETE, on_end, NULL);
    let_go(command);
    if (is_sweep_due)
        sweep(queue);
}

cl_int ledger_count_references(cl_event event, cl_uint *count)
{
    struct command *command = hold_command(event);
    cl_int status =
        next.clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof *count, count, NULL);
    if (command) {
        --*count;
        let_go(command);
    }
    return status;
}
