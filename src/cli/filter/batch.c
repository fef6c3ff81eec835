/* Spreads the files over threads, and shows the progress. Each thread takes a file from start to
 * end, so while one has the device, the others decode and encode. */
#include "cli/files.h"
#include "cli/filter/parts.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "cli/progress.h"
#include "os/machine.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>

#define MOST_THREADS MOST_OUTPUT_FILES

/* Files and their pixels may take this much at once, or an eighth of the memory if that is less.
 * The oldest file in progress never waits, so one of any size gets through. */
#define LARGEST_BUDGET ((size_t)1 << 30)

#define NANOSECONDS_A_DRAWING 250000000

struct batch_thread {
    struct filter_batch *batch;
    pthread_t id;
    struct filter_task *task; /* NULL once there are no more */
    size_t held;              /* bytes */
};

struct filter_batch {
    struct filter_setup *setup;
    struct filter_task *tasks;
    size_t count, budget;

    pthread_mutex_t lock; /* of what follows */
    pthread_cond_t memory_freed, all_done;
    size_t started, done, failed, held;
    struct batch_thread threads[MOST_THREADS];
};

static const struct filter_task *oldest_task(const struct filter_batch *batch)
{
    const struct filter_task *oldest = NULL;
    for (size_t i = 0; i < MOST_THREADS; i++)
        if (batch->threads[i].task && (!oldest || batch->threads[i].task < oldest))
            oldest = batch->threads[i].task;
    return oldest;
}

static void wait_for_memory(void *context, size_t size)
{
    struct batch_thread *thread = context;
    struct filter_batch *batch = thread->batch;
    pthread_mutex_lock(&batch->lock);
    while (batch->held - thread->held + size > batch->budget && thread->task != oldest_task(batch))
        pthread_cond_wait(&batch->memory_freed, &batch->lock);
    batch->held = batch->held - thread->held + size;
    thread->held = size;
    pthread_mutex_unlock(&batch->lock);
}

/* Ends the thread's task, if it has one, and gives it the next. */
static bool take_task(struct batch_thread *thread)
{
    struct filter_batch *batch = thread->batch;
    pthread_mutex_lock(&batch->lock);
    if (thread->task) {
        batch->done++;
        batch->failed += thread->task->status != STATUS_DONE;
        batch->held -= thread->held;
        thread->held = 0;
    }
    thread->task = batch->started < batch->count ? &batch->tasks[batch->started++] : NULL;
    pthread_cond_broadcast(&batch->memory_freed);
    if (batch->done == batch->count)
        pthread_cond_signal(&batch->all_done);
    pthread_mutex_unlock(&batch->lock);
    return thread->task != NULL;
}

static enum status run_task(struct batch_thread *thread, struct filter_task *task)
{
    struct stat input;
    if (!stat(task->input, &input) && S_ISDIR(input.st_mode))
        return FAIL("cannot filter %s: it is a folder; name the files in it", task->input);
    if (!task->output)
        return FAIL("cannot filter %s: its name does not end in .png, .jpg, .tif or .npy; if it is "
                    "a picture, give --format",
                    task->input);
    const struct picture_watcher watcher = {wait_for_memory, thread};
    enum status status = file_check_output(task->output);
    return status ? status : pages_filter(thread->batch->setup, task, &watcher);
}

static void *run_tasks(void *context)
{
    struct batch_thread *thread = context;
    while (take_task(thread))
        thread->task->status = run_task(thread, thread->task);
    return NULL;
}

/* Such as "12 of 100 files, 1 failed: filtering a.tif, page 3 of 50: 7 s". */
static void draw(const struct filter_batch *batch, double seconds)
{
    const struct filter_task *task = oldest_task(batch);
    if (!task)
        return;
    char *line = format_text("%s", "");
    if (batch->count > 1)
        append_text(&line, "%zu of %zu files", batch->done, batch->count);
    if (batch->failed)
        append_text(&line, ", %zu failed", batch->failed);
    append_text(&line, "%sfiltering %s", *line ? ": " : "", task->input);
    if (task->page_count > 1)
        append_text(&line, ", page %zu of %zu", task->page, task->page_count);
    progress_draw("%s: %.0f s", line, seconds);
    free(line);
}

static void show_progress(struct filter_batch *batch)
{
    double start = seconds_now();
    pthread_mutex_lock(&batch->lock);
    while (batch->done < batch->count) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_nsec += NANOSECONDS_A_DRAWING;
        deadline.tv_sec += deadline.tv_nsec / 1000000000;
        deadline.tv_nsec %= 1000000000;
        pthread_cond_timedwait(&batch->all_done, &batch->lock, &deadline);
        if (seconds_now() - start >= 1)
            draw(batch, seconds_now() - start);
    }
    pthread_mutex_unlock(&batch->lock);
    progress_erase();
}

void batch_run(struct filter_setup *setup, struct filter_task *tasks, size_t count)
{
    struct filter_batch batch = {
        .setup = setup,
        .tasks = tasks,
        .count = count,
        .budget = MIN(LARGEST_BUDGET, os_memory_size() / 8),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .memory_freed = PTHREAD_COND_INITIALIZER,
        .all_done = PTHREAD_COND_INITIALIZER,
    };
    /* One more than there are cores, since one of them is mostly waiting for the device. */
    size_t wanted = MIN(MIN(os_usable_cores() + 1, MOST_THREADS), count), running = 0;
    for (size_t i = 0; i < MOST_THREADS; i++)
        batch.threads[i].batch = &batch;
    for (; running < wanted; running++)
        if (pthread_create(&batch.threads[running].id, NULL, run_tasks, &batch.threads[running]))
            break;
    /* The library writes the lines of KILN_LOG itself, and would not erase the progress first. */
    if (!running)
        run_tasks(&batch.threads[0]);
    else if (progress_is_shown() && !variable_value("KILN_LOG"))
        show_progress(&batch);
    for (size_t i = 0; i < running; i++)
        pthread_join(batch.threads[i].id, NULL);
}
