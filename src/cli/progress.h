/* A line on the terminal that shows what long work is going on, and for how long. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

/* Nothing is shown for short work, or if standard error is no terminal. Call these two in pairs,
 * from the main thread. */
__attribute__((format(printf, 1, 2))) void progress_start(const char *format, ...);
void progress_stop(void);

/* For a process whose parent shows the progress. */
void progress_mute(void);

/* Clears the line for a message. Hold the lock of stderr from here to the message's end. */
void progress_erase(void);

/* Seconds on a clock that never jumps. */
double seconds_now(void);

#endif
