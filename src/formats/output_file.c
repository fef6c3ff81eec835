/* Wraps base/output.h, and removes the temporary file if a signal ends the program. */
#include "formats/output_file.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ};
static struct sigaction earlier_actions[COUNT_OF(signals)];

/* The handler cannot take the lock, so a slot's name is written before its owner. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t open_count;
static struct {
    const struct output_file *_Atomic owner;
    char temporary[PATH_MAX];
} slots[MOST_OUTPUT_FILES];

static void restore_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &earlier_actions[i], NULL);
}

static void remove_temporaries(int number)
{
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        if (slots[i].owner)
            unlink(slots[i].temporary);
    restore_signals();
    raise(number);
}

/* With SIGXFSZ ignored, a write past `ulimit -f` fails like any other, and a batch can go on. */
static void catch_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], NULL, &earlier_actions[i]);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action = {.sa_handler =
                                       signals[i] == SIGXFSZ ? SIG_IGN : remove_temporaries};
        if (earlier_actions[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

/* Returns 0, or EMFILE if there is no slot. */
static int watch(const struct output_file *file)
{
    pthread_mutex_lock(&lock);
    size_t slot = 0;
    while (slot < COUNT_OF(slots) && slots[slot].owner)
        slot++;
    if (slot < COUNT_OF(slots)) {
        memcpy(slots[slot].temporary, file->temporary, PATH_MAX);
        slots[slot].owner = file;
        if (open_count++ == 0)
            catch_signals();
    }
    pthread_mutex_unlock(&lock);
    return slot < COUNT_OF(slots) ? 0 : EMFILE;
}

static void stop_watching(const struct output_file *file)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        if (slots[i].owner == file) {
            slots[i].owner = NULL;
            if (--open_count == 0)
                restore_signals();
        }
    pthread_mutex_unlock(&lock);
}

static bool succeeded(int failure, struct format_error *error)
{
    return !failure || FORMAT_FAIL(error, "%s", strerror(failure));
}

bool output_file_check(const char *path, struct format_error *error)
{
    return succeeded(output_check(path), error);
}

bool output_file_open(struct output_file *file, const char *path, struct format_error *error)
{
    int failure = output_open(file, path);
    if (!failure && (failure = watch(file)))
        output_discard(file);
    return succeeded(failure, error);
}

bool output_file_commit(struct output_file *file, struct format_error *error)
{
    int failure = output_commit(file);
    stop_watching(file);
    return succeeded(failure, error);
}

void output_file_discard(struct output_file *file)
{
    output_discard(file);
    stop_watching(file);
}
