/* Draws the progress line from a thread, because the driver's calls block. */
#include "cli/progress.h"

#include "base/printable.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

static struct {
    char text[200];
    pthread_t thread;
    sem_t stop;
    bool running;
    bool muted;
    _Atomic bool drawn; /* guarded by the lock of stderr */
} progress;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool progress_is_shown(void)
{
    const char *terminal = getenv("TERM");
    return !progress.muted && isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* A line that wrapped could not be erased. The cursor goes back so that whatever a driver prints
 * starts at the margin. */
void progress_draw(const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    struct buffer line = {0};
    printable_add(&line, buffer_bytes(&text));
    flockfile(stderr);
    fprintf(stderr, ERASE_LINE WRAP_OFF "%s" WRAP_ON "\r", buffer_text(&line));
    progress.drawn = true;
    funlockfile(stderr);
    buffer_free(&text);
    buffer_free(&line);
}

static void *draw_each_second(void *unused)
{
    double start = seconds_now();
    for (;;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec++;
        if (sem_timedwait(&progress.stop, &deadline) == 0)
            return unused;
        progress_draw("%s: %.0f s", progress.text, seconds_now() - start);
    }
}

void progress_start(const char *format, ...)
{
    if (!progress_is_shown())
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(progress.text, sizeof progress.text, format, arguments);
    va_end(arguments);
    sem_init(&progress.stop, 0, 0);
    progress.running = pthread_create(&progress.thread, NULL, draw_each_second, NULL) == 0;
}

void progress_stop(void)
{
    if (!progress.running)
        return;
    sem_post(&progress.stop);
    pthread_join(progress.thread, NULL);
    sem_destroy(&progress.stop);
    progress.running = false;
    progress_erase();
}

void progress_mute(void)
{
    progress.muted = true;
}

void progress_erase(void)
{
    flockfile(stderr);
    if (progress.drawn)
        fputs(ERASE_LINE, stderr);
    progress.drawn = false;
    funlockfile(stderr);
}
