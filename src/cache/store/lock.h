/* Locks that die with their process.
 *
 * Each is one byte, far past the end of the folder's empty file "locks", so none leaves anything
 * behind. They belong to the open file and not to the process, so threads exclude each other too.
 * All of them only save work: whoever cannot have one goes on without it.
 *
 * On a file system without locks, LOCK_FINISHER and LOCK_UPLOADER fall back on an empty marker
 * file in tmp/, which lapses unless its holder renews it. Otherwise each miss would start a
 * process. */
#ifndef CACHE_STORE_LOCK_H
#define CACHE_STORE_LOCK_H

#include "cache/store/store.h"
#include "os/descriptor.h"

enum lock_purpose {
    LOCK_SPACE,     /* adding and removing files */
    LOCK_FINISHER,  /* being this user's background finisher */
    LOCK_COMPILE,   /* compiling a key */
    LOCK_FINISH,    /* finishing a key */
    LOCK_HOLD,      /* shared: the key's program may still launch kernels (compile/finish/hold.h) */
    LOCK_UPLOADER,  /* being this user's uploader; the key stands for the remote store */
    LOCK_ELSEWHERE, /* the uploader holds a recipe back: another machine is finishing it */
    LOCK_BUILDER,   /* shared: a running program of this user has written recipes */
    LOCK_GROWTH,    /* adding the code of launches to a key's entry */
    LOCK_NAMESPACE  /* shared: a running program in this mount namespace has written recipes */
};

struct lock {
    int file; /* negative if nothing is held */
    off_t offset;
    struct descriptor_mark mark;
    const struct store *store;
    bool is_marker;
    struct store_path marker;
};

/* Seconds between two renewals of a marker. */
#define LOCK_HEARTBEAT 1

enum lock_result {
    LOCK_TAKEN,
    LOCK_BUSY,
    LOCK_UNAVAILABLE /* the file system has no locks, or the folder is read-only */
};

/* Waits at most `seconds`. `key` is NULL for the purposes that have none. Release the lock
 * whatever the result. */
enum lock_result lock_take(struct lock *lock, const struct store *store, enum lock_purpose purpose,
                           const struct digest *key, double seconds);
void lock_release(struct lock *lock);

/* Keeps a marker from lapsing. Safe in a signal handler. */
void lock_renew(const struct lock *lock);

/* Whether a lock that was taken excludes nobody any more, because its file has been removed. */
bool lock_is_lost(const struct lock *lock);

bool lock_is_held(const struct store *store, enum lock_purpose purpose, const struct digest *key);

/* The key of a LOCK_NAMESPACE. */
struct digest lock_namespace_key(uint64_t mount_namespace);

/* Shared locks are taken through a descriptor from lock_open(), which many of them can use and
 * which the caller closes. */
int lock_open(const struct store *store);
void lock_hold(int file, enum lock_purpose purpose, const struct digest *key);
void lock_release_hold(int file, enum lock_purpose purpose, const struct digest *key);

/* Locks the first byte of any open file, until lock_leave_file(). */
enum lock_result lock_enter_file(int file, double seconds);
void lock_leave_file(int file);

#endif
