/* What one trip through the cache left behind. After a hit that is the twin: a hidden program,
 * loaded from the entry, which stands in for the application's own unbuilt one. */
#ifndef LAYER_CACHED_BUILD_H
#define LAYER_CACHED_BUILD_H

#include "compile/build.h"
#include "driver/query.h"

#include <stdatomic.h>

/* Never changes once it is run, so threads can share it. */
struct cached_build {
    atomic_size_t users;
    struct built built; /* has a program only after a hit */
    struct backend backend;
    struct target *targets;
    struct request request; /* borrows its source from the struct tracked_program */
    struct buffer name, options, parts;
    struct digest key;      /* for the first target */
    bool has_empty_options; /* "", as opposed to NULL */
};

/* For a request on all of `devices`, which holds cl_device_id values. NULL on any failure. */
struct cached_build *cached_build_prepare(cl_context context, const device_ids *devices,
                                          enum request_step step, const char *options);

/* Runs the request, once the caller has given it its source and parts. */
void cached_build_run(struct cached_build *cached, const struct given_handles *given);

/* Has the driver carry out the request on the given handles, past Kiln's cache. */
void cached_build_compile(const struct cached_build *cached, const struct given_handles *given);

/* Whether the files that the request includes are still as they were. */
bool cached_build_is_current(const struct cached_build *cached);

/* After a miss the built program is the application's, whose life the twin must not prolong. */
void cached_build_forget_program(struct cached_build *cached);

/* Both take NULL. */
struct cached_build *cached_build_retain(struct cached_build *cached);
void cached_build_release(struct cached_build *cached);

static inline bool cached_build_is_hit(const struct cached_build *cached)
{
    return cached && cached->built.outcome == KILN_HIT;
}

/* The device's place among the targets, or their count. */
size_t cached_build_device_index(const struct cached_build *cached, cl_device_id device);

/* For a device that the driver has accepted: its place, that of the device it is part of, or 0. */
size_t cached_build_nearest_index(const struct cached_build *cached, cl_device_id device);

/* Appends what the driver gave as the binary when it compiled. */
bool cached_build_binary(const struct cached_build *cached, size_t index, struct buffer *binary);

#endif
