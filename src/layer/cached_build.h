/* One of the application's builds that went through the cache. After a hit it holds the hidden
 * program: one loaded from the cache entry, which does the work of the application's own program
 * while that stays unbuilt. */
#ifndef LAYER_CACHED_BUILD_H
#define LAYER_CACHED_BUILD_H

#include "compile/build.h"
#include "driver/query.h"

#include <stdatomic.h>

/* Reference-counted. It does not change after cached_build_run(), so threads can share it. */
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

/* Starts a request for all of `devices`. Returns NULL on any failure. */
struct cached_build *cached_build_prepare(cl_context context, const device_ids *devices,
                                          enum request_step step, const char *options);

/* Runs the request, once the caller has given it its source and parts. */
void cached_build_run(struct cached_build *cached, const struct given_handles *given);

/* Has the driver build the given handles, bypassing Kiln's cache. */
void cached_build_compile(const struct cached_build *cached, const struct given_handles *given);

/* Whether the files that the request includes are still as they were. */
bool cached_build_is_current(const struct cached_build *cached);

/* Releases the built program. After a miss that is the application's own, which must not be kept
 * alive from here. */
void cached_build_forget_program(struct cached_build *cached);

/* Both accept NULL. */
struct cached_build *cached_build_retain(struct cached_build *cached);
void cached_build_release(struct cached_build *cached);

static inline bool cached_build_is_hit(const struct cached_build *cached)
{
    return cached && cached->built.outcome == KILN_HIT;
}

/* The device's index among the targets, or the number of targets if it is none of them. */
size_t cached_build_device_index(const struct cached_build *cached, cl_device_id device);

/* The index of the device, else of the nearest device that it is a sub-device of, else 0. The
 * driver must have accepted the device. */
size_t cached_build_nearest_index(const struct cached_build *cached, cl_device_id device);

/* Appends the binary for target `index`, exactly as the driver gave it after compiling. */
bool cached_build_binary(const struct cached_build *cached, size_t index, struct buffer *binary);

#endif
