/* Ends the program with a message and STATUS_FAILED when a kernel on a CPU crashes it. */
#ifndef CLI_RUN_CRASH_H
#define CLI_RUN_CRASH_H

#include <stddef.h>

/* What to say if the fault is at one of `size` bytes from `start`. Nothing can be formatted after a
 * crash, so the message is complete, with its line end. */
struct crash_place {
    const void *start;
    size_t size;
    char *message;
};

/* `otherwise` is the message for all other crashes. Both are kept until crash_watch_stop(). */
void crash_watch_start(const struct crash_place *places, size_t count, const char *otherwise);
void crash_watch_stop(void);

#endif
