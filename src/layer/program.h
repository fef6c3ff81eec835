/* The application's programs that the layer tracks: those made from source, from IL, by a link,
 * or from a binary that the driver has yet to compile. Thread-safe. The table's lock is never held
 * while a driver is called. */
#ifndef LAYER_PROGRAM_H
#define LAYER_PROGRAM_H

#include "base/table.h"
#include "layer/cached_build.h"

#include <pthread.h>

/* Holds one reference to its handle, so that the address is not reused while it is in the table. */
struct tracked_program {
    /* These never change. */
    cl_program handle;
    cl_context context;
    struct buffer source; /* empty for a link's result */
    bool is_il, is_binary;

    pthread_mutex_t building; /* held for the whole of a build; guards the next two */
    bool was_built;           /* a build has been started, whatever its result */
    struct buffer constants;  /* specialization constants, encoded as a request's parts */
    atomic_size_t kernels;

    /* Guarded by the table's lock. */
    UT_hash_handle hh;
    size_t references; /* the application's */
    size_t users;      /* its kernels, and calls in progress */
    struct cached_build *cached;
};

/* Tracks the result of a link, and takes over `cached`. Returns false if memory ran out. */
bool program_track_link(cl_program handle, struct cached_build *cached);

/* Finds a tracked program, or NULL, and keeps it alive until program_leave(), which accepts
 * NULL. */
struct tracked_program *program_use(cl_program handle);
void program_leave(struct tracked_program *program);

/* A new reference to the program's cached build, or NULL. Accepts NULL. */
struct cached_build *program_cached_build(struct tracked_program *program);

/* The same, but only if that was a hit. */
struct cached_build *program_cache_hit(struct tracked_program *program);

/* Takes over `cached`, which may be NULL. */
void program_set_cached_build(struct tracked_program *program, struct cached_build *cached);

/* Has the driver do the build that a hit skipped, for a call that the hidden program cannot answer.
 * The caller holds `building`. */
void program_run_skipped_build(struct tracked_program *program);

/* The same for a caller that does not hold it. */
void program_lock_and_run_skipped_build(struct tracked_program *program);

/* How many hidden programs exist on the context. */
size_t program_count_hidden(cl_context context);

#endif
