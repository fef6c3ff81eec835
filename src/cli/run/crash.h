/* Ends the program with a message and STATUS_FAILED when a kernel on a CPU crashes it. */
#ifndef CLI_RUN_CRASH_H
#define CLI_RUN_CRASH_H

#include <stddef.h>

/* A region of memory, with the message to print if the fault is at one of `size` bytes from
 * `start`. Nothing can be formatted after a crash, so the message is complete, with its line end.
 */
struct crash_region {
    const void *start;
    size_t size;
    char *message;
};

/* For all other crashes. */
struct crash_messages {
    char *of_driver; /* it aborted, or its compiler crashed */
    char *of_kernel;
};

/* The regions and messages are kept until crash_watch_stop(). */
void crash_watch_start(const struct crash_region *regions, size_t count,
                       struct crash_messages messages);
void crash_watch_stop(void);

#endif
