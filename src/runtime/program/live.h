/* The in-memory cache of a context's built ("live") programs, which is consulted before the cache
 * folder. Programs in use always stay, and of the idle ones the most recently used are kept.
 * Thread-safe, and no lock is held while anything compiles. */
#ifndef RUNTIME_PROGRAM_LIVE_H
#define RUNTIME_PROGRAM_LIVE_H

#include "base/array.h"
#include "base/table.h"
#include "compile/build.h"
#include "compile/finish/handoff.h"

#include <pthread.h>

struct live_program {
    struct built built;        /* its users may read it; only the handoffs still change */
    ARRAY(struct digest) keys; /* of its entries */
    ARRAY(const struct target *) targets; /* that it was built for; empty if adopted */

    UT_hash_handle hh, by_handle;
    struct live_program *prev, *next; /* while idle */
    struct digest key;
    size_t users;
    bool is_shared; /* found by its key */
    bool is_building;
};

struct live_cache {
    pthread_mutex_t mutex;
    pthread_cond_t build_ended;
    struct live_program *by_key, *by_handle;
    struct live_program *idle; /* least recently used first */
    size_t idle_count;
    size_t limit;
};

void live_cache_init(struct live_cache *cache);
void live_cache_set_limit(struct live_cache *cache, size_t limit);
void live_cache_free(struct live_cache *cache); /* no program may be in use */

struct live_request {
    const struct plan *plan;
    const struct given_handles *given;
    bool is_private;
};

struct live_answer {
    struct live_program *program; /* with one more user counted; NULL on failure */
    bool was_live;
    struct buffer failed_logs; /* as in struct built; the caller frees it */
};

struct live_answer live_get(struct live_cache *cache, const struct live_request *request,
                            struct error *error);

/* Finds the program with this handle, or NULL, and counts one more user until live_leave(). */
struct live_program *live_find(struct live_cache *cache, cl_program handle);

/* Adds a program that was made some other way, with one user. It takes over `built`, and frees that
 * if memory runs out. */
struct live_program *live_adopt(struct live_cache *cache, struct built *built);

enum live_leave_reason {
    LIVE_DONE,      /* this user has made its launches */
    LIVE_HANDED_OUT /* someone has the raw handle now, and may still launch from it */
};
void live_leave(struct live_cache *cache, struct live_program *program,
                enum live_leave_reason reason);

/* As LIVE_DONE, with a log for what goes wrong in finishing. */
void live_let_go(struct live_cache *cache, struct live_program *program, const struct log *log);

/* Finishes the program's cache entries now, and waits for that. */
void live_finish(struct live_cache *cache, struct live_program *program,
                 const struct settings *settings);

#endif
