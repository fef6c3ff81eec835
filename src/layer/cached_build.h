/* One of the application's builds that went through the cache. After a hit it holds the hidden
 * program: one loaded from the cache entry, which does the work of the application's own program
 * while that stays unbuilt. */
#ifndef LAYER_CACHED_BUILD_H
#define LAYER_CACHED_BUILD_H

#include "compile/build.h"
#include "driver/query.h"

#include <pthread.h>
#include <stdatomic.h>

/* Reference-counted. After cached_build_run() only what `exporting` guards changes, so threads can
 * share it. */
struct cached_build {
    atomic_size_t users;
    struct built built; /* has a program only after a hit */
    struct backend backend;
    struct target *targets;
    struct request request; /* borrows its source from the struct tracked_program */
    struct buffer name, options, parts;
    struct digest key;      /* for the first target */
    bool has_empty_options; /* "", as opposed to NULL */

    pthread_mutex_t exporting; /* guards the next two */
    struct buffer exports;     /* the hidden program's binaries, as fields tagged by target */
    struct built reload;       /* see cached_build_expect_reload() */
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

/* After a hit, fills an empty buffer with the binary for target `index` that the driver would give
 * after a build. It is the same each time. */
cl_int cached_build_binary(struct cached_build *cached, size_t index, struct buffer *binary);

/* For when the application has asked `program` for its binary after a miss. It is likely to load
 * that in its next run, with the same options, so this stores the entry for that build too. Now is
 * when that is cheap, since the driver's own cache has the code. */
void cached_build_expect_reload(struct cached_build *cached, cl_program program);

#endif
