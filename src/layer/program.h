/* The application's programs that the layer follows: those from source, from IL or from a link.
 * Thread-safe. The table's lock is never held while a driver is called. */
#ifndef LAYER_PROGRAM_H
#define LAYER_PROGRAM_H

#include "base/table.h"
#include "layer/twin.h"

#include <pthread.h>

/* Holds one reference to its handle, so that the address is not reused while it is in the table. */
struct program {
    /* These never change. */
    cl_program handle;
    cl_context context;
    struct buffer source; /* empty for a link's result */
    bool is_il;

    pthread_mutex_t building; /* held for the whole of a build; guards the next two */
    bool has_past;            /* a build has been begun */
    struct buffer constants;  /* as a request's parts */
    atomic_size_t kernels;

    /* The table's. */
    UT_hash_handle hh;
    size_t references; /* the application's */
    size_t users;      /* its kernels, and calls in progress */
    struct twin *twin;
};

/* Follows the result of a link, and takes over its twin. False if memory ran out. */
bool program_follow_link(cl_program handle, struct twin *twin);

/* NULL for a program that is not followed. program_leave() takes NULL. */
struct program *program_use(cl_program handle);
void program_leave(struct program *program);

/* The twin that stands in for the program, for twin_leave(); or NULL. Takes NULL. */
struct twin *program_twin(struct program *program);

/* Takes over `twin`, which may be NULL. */
void program_set_twin(struct program *program, struct twin *twin);

/* Has the driver do the build that a hit spared it, for a call that no twin can answer. The caller
 * holds `building`. */
void program_make_real(struct program *program);

/* The same for a caller that does not hold it. */
void program_lock_and_make_real(struct program *program);

/* Programs that the application does not know of. */
size_t program_count_twins(cl_context context);

#endif
