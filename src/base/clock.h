/* Time, in seconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

/* A monotonic clock, with an arbitrary start. */
double clock_now(void);

/* Since 1970, as file times are. */
double clock_calendar(void);

double clock_seconds(struct timespec time);

/* Sleeps between two polls of something that has been awaited since `start`. The sleep grows with
 * the wait, up to 20 ms, so that brief waits stay brief. */
void clock_pause(double start);

#endif
