/* The application's programs that the layer follows: those from source, from IL or from a link.
 * Thread-safe. The table's lock is never held while a driver is called. */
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
    bool is_il;

    pthread_mutex_t building; /* held for the whole of a build; guards the next two */
    bool was_built;           /* a build has been begun */
    struct buffer constants;  /* as a request's parts */
    atomic_size_t kernels;

    /* The table's. */
    UT_hash_handle hh;
    size_t references; /* the application's */
    size_t users;      /* its kernels, and calls in progress */
    struct cached_build *cached;
};

/* Follows the result of a link, and takes over its twin. False if memory ran out. */
bool program_track_link(cl_program handle, struct cached_build *cached);

/* NULL for a program that is not followed. program_leave() takes NULL. */
struct tracked_program *program_use(cl_program handle);
void program_leave(struct tracked_program *program);

/* The twin that stands in for the program, for cached_build_release(); or NULL. Takes NULL. */
struct cached_build *program_cache_hit(struct tracked_program *program);

/* Takes over `twin`, which may be NULL. */
void program_set_cached_build(struct tracked_program *program, struct cached_build *cached);

/* Has the driver do the build that a hit spared it, for a call that no twin can answer. The caller
 * holds `building`. */
void program_run_skipped_build(struct tracked_program *program);

/* The same for a caller that does not hold it. */
void program_lock_and_run_skipped_build(struct tracked_program *program);

/* Programs that the application does not know of. */
size_t program_count_hidden(cl_context context);

#endif
