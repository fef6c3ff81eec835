/* Timelines in Chrome's trace-event JSON. A trace file is valid after every append, and any number
 * of threads and processes may append to one. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "base/error.h"
#include "base/log.h"

#include <stdint.h>

/* One bar of the timeline. A track is a row: a thread, or a command queue. */
struct trace_span {
    const char *category;
    struct bytes name; /* need not be UTF-8, nor need the other texts */
    uint32_t track;
    double start; /* by clock_now() */
    double seconds;

    /* Details, which are left out if zero. */
    size_t bytes;
    const char *outcome;
    const char *reason;
};

/* These add events to a buffer, for trace_append(). */
void trace_add_span(struct buffer *events, const struct trace_span *span);
void trace_name_track(struct buffer *events, uint32_t track, const char *name);

/* Names the calling thread's track and returns it. Other tracks must be above all thread ids. */
uint32_t trace_thread_track(struct buffer *events);

/* Moves the events, if any, into the file at `path`, which is created if need be. A file that was
 * cut short loses only its last, partial event. One that cannot be written, or holds anything but a
 * trace, is KILN_FILE_ERROR. */
cl_int trace_append(const char *path, struct buffer *events, struct error *error);
void trace_append_or_warn(const char *path, struct buffer *events, const struct log *log);

#endif
