/* A line on the terminal that shows what long work is going on, and for how long. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

/* Nothing is shown for short work, or if standard error is no terminal. Call these two in pairs,
 * from the main thread. */
__attribute__((format(printf, 1, 2))) void progress_start(const char *format, ...);
void progress_stop(void);

/* For work that draws the line itself, if that is shown, and erases it at its end. */
bool progress_is_shown(void);
__attribute__((format(printf, 1, 2))) void progress_draw(const char *format, ...);

/* For a process whose parent shows the progress. */
void progress_mute(void);

/* Before a message, hold the lock of stderr from here to the message's end. */
void progress_erase(void);

/* Seconds on a clock that never jumps. */
double seconds_now(void);

#endif
