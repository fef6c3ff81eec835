/* Locks that die with their process. */
#include "cache/store/lock.h"

#include "base/clock.h"
#include "os/file_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Seconds. A finisher has a low priority, so it may miss many heartbeats. */
#define MARKER_LAPSES_AFTER 15

/* The byte that stands for a lock. Other releases share the folder, so this must not change. */
static off_t offset_of(enum lock_purpose purpose, const struct digest *key)
{
    uint64_t offset = purpose == LOCK_FINISHER || purpose == LOCK_BUILDER ? geteuid() : 0;
    for (size_t i = 0; key && i < 7; i++)
        offset = offset << 8 | key->bytes[i];
    if (purpose == LOCK_UPLOADER)
        offset ^= geteuid();
    return (off_t)((uint64_t)purpose << 56 | offset);
}

/* Polls, because the kernel's own wait has no time limit but a signal. */
static enum lock_result await_byte(int file, off_t offset, double seconds)
{
    double start = clock_now();
    for (int failure; (failure = os_lock_byte(file, offset, OS_EXCLUSIVE));) {
        if (failure != EAGAIN)
            return LOCK_UNAVAILABLE;
        if (clock_now() - start >= seconds)
            return LOCK_BUSY;
        clock_pause(start);
    }
    return LOCK_TAKEN;
}

static bool has_marker(enum lock_purpose purpose)
{
    return purpose == LOCK_FINISHER || purpose == LOCK_UPLOADER;
}

/* Named as a temporary file is, so that it counts as Kiln's own and is swept up like one. */
static struct store_path marker_path(const struct digest *key)
{
    struct store_path path = store_path(AREA_TEMPORARY, key ? key : &(struct digest){0});
    size_t length = strlen(path.text);
    snprintf(path.text + length, sizeof path.text - length, ".%016x", geteuid());
    return path;
}

static bool marker_is_fresh(const struct store *store, const char *path)
{
    struct stat status;
    return !fstatat(store->folder, path, &status, AT_SYMLINK_NOFOLLOW) &&
           fabs(clock_calendar() - clock_seconds(status.st_mtim)) < MARKER_LAPSES_AFTER;
}

static int create_marker(const struct lock *lock)
{
    return openat(lock->store->folder, lock->marker.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  0600);
}

/* If two processes replace a lapsed marker at once, the first finds later that its lock is lost. */
static enum lock_result take_marker(struct lock *lock, const struct digest *key)
{
    lock_release(lock);
    lock->is_marker = true;
    lock->marker = marker_path(key);
    lock->file = create_marker(lock);
    if (lock->file < 0 && errno == EEXIST) {
        if (marker_is_fresh(lock->store, lock->marker.text))
            return LOCK_BUSY;
        unlinkat(lock->store->folder, lock->marker.text, 0);
        lock->file = create_marker(lock);
    }
    if (lock->file < 0)
        return errno == EEXIST ? LOCK_BUSY : LOCK_UNAVAILABLE;
    lock->mark = descriptor_mark(lock->file);
    return LOCK_TAKEN;
}

int lock_open(const struct store *store)
{
    return store_open_file(store, "locks");
}

enum lock_result lock_take(struct lock *lock, const struct store *store, enum lock_purpose purpose,
                           const struct digest *key, double seconds)
{
    *lock = (struct lock){lock_open(store), offset_of(purpose, key), .store = store};
    if (lock->file < 0)
        return LOCK_UNAVAILABLE;
    lock->mark = descriptor_mark(lock->file);
    enum lock_result result = await_byte(lock->file, lock->offset, seconds);
    return result == LOCK_UNAVAILABLE && has_marker(purpose) ? take_marker(lock, key) : result;
}

void lock_release(struct lock *lock)
{
    if (lock->file < 0 || !descriptor_is_own(lock->file, &lock->mark)) {
        lock->file = -1;
        return;
    }
    /* Closing is not enough: a child forked meanwhile shares the open file. */
    if (!lock->is_marker)
        os_lock_byte(lock->file, lock->offset, OS_UNLOCKED);
    else if (!lock_is_lost(lock))
        unlinkat(lock->store->folder, lock->marker.text, 0);
    close(lock->file);
    lock->file = -1;
}

void lock_renew(const struct lock *lock)
{
    if (lock->is_marker)
        futimens(lock->file, NULL);
}

bool lock_is_lost(const struct lock *lock)
{
    struct stat held, named;
    if (fstat(lock->file, &held))
        return lock->file >= 0;
    return fstatat(lock->store->folder, lock->is_marker ? lock->marker.text : "locks", &named, 0) ||
           named.st_ino != held.st_ino;
}

bool lock_is_held(const struct store *store, enum lock_purpose purpose, const struct digest *key)
{
    int file = openat(store->folder, "locks", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    bool is_locked;
    bool has_locks = !os_test_byte(file, offset_of(purpose, key), &is_locked);
    close(file);
    return has_locks ? is_locked
                     : has_marker(purpose) && marker_is_fresh(store, marker_path(key).text);
}

struct digest lock_namespace_key(uint64_t mount_namespace)
{
    return digest_of((struct bytes){(const char *)&mount_namespace, sizeof mount_namespace});
}

void lock_hold(int file, enum lock_purpose purpose, const struct digest *key)
{
    os_lock_byte(file, offset_of(purpose, key), OS_SHARED);
}

void lock_release_hold(int file, enum lock_purpose purpose, const struct digest *key)
{
    os_lock_byte(file, offset_of(purpose, key), OS_UNLOCKED);
}

enum lock_result lock_enter_file(int file, double seconds)
{
    return await_byte(file, 0, seconds);
}

void lock_leave_file(int file)
{
    os_lock_byte(file, 0, OS_UNLOCKED);
}
