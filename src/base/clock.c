/* Time, in seconds. */
#include "base/clock.h"

double clock_seconds(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return clock_seconds(time);
}

double clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double clock_calendar(void)
{
    return read_clock(CLOCK_REALTIME);
}

void clock_pause(double start)
{
    double seconds = 50e-6 + (clock_now() - start) / 20;
    struct timespec time = {.tv_nsec = (long)((seconds < 0.02 ? seconds : 0.02) * 1e9)};
    nanosleep(&time, NULL);
}
