/* What one trip through the cache left behind. After a hit that is the twin: a hidden program,
 * loaded from the entry, which stands in for the application's own unbuilt one. */
#ifndef LAYER_TWIN_H
#define LAYER_TWIN_H

#include "compile/build.h"

#include <stdatomic.h>

/* Never changes once it is run, so threads can share it. */
struct twin {
    atomic_size_t users;
    struct built built; /* has a program only after a hit */
    struct backend backend;
    struct target *targets;
    struct request request; /* borrows its source from the struct program */
    struct buffer name, options, parts;
    struct digest key;      /* for the first target */
    bool has_empty_options; /* "", as opposed to NULL */
};

/* For a request on all of `devices`, which holds cl_device_id values. NULL on any failure. */
struct twin *twin_prepare(cl_context context, const struct buffer *devices, enum request_step step,
                          const char *options);

/* Runs the request, once the caller has given it its source and parts. */
void twin_run(struct twin *twin, const struct given_handles *given);

/* Has the driver carry out the request on the given handles, past Kiln's cache. */
void twin_compile(const struct twin *twin, const struct given_handles *given);

/* Whether the files that the request includes are still as they were. */
bool twin_is_current(const struct twin *twin);

/* After a miss the built program is the application's, whose life the twin must not prolong. */
void twin_forget_program(struct twin *twin);

/* Both take NULL. */
struct twin *twin_use(struct twin *twin);
void twin_leave(struct twin *twin);

static inline bool twin_stands_in(const struct twin *twin)
{
    return twin && twin->built.outcome == KILN_HIT;
}

/* The device's place among the targets, or their count. */
size_t twin_place(const struct twin *twin, cl_device_id device);

/* For a device that the driver has accepted: its place, that of the device it is part of, or 0. */
size_t twin_nearest_place(const struct twin *twin, cl_device_id device);

/* Appends what the driver gave as the binary when it compiled. */
bool twin_binary(const struct twin *twin, size_t place, struct buffer *binary);

#endif
