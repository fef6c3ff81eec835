/* Locks that die with their process. */
#include "cache/lock.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static off_t place_of(enum lock_purpose purpose, const struct digest *key)
{
    uint64_t place = purpose == LOCK_FINISHER ? geteuid() : 0;
    for (size_t i = 0; key && i < 7; i++)
        place = place << 8 | key->bytes[i];
    return (off_t)((uint64_t)purpose << 56 | place);
}

static int set_byte(int file, off_t place, short type)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = place, .l_len = 1};
    return fcntl(file, F_OFD_SETLK, &range);
}

/* Polls, because the kernel's own wait has no time limit but a signal. */
static enum lock_result await_byte(int file, off_t place, double seconds)
{
    double start = clock_now();
    while (set_byte(file, place, F_WRLCK)) {
        if (errno != EAGAIN && errno != EACCES && errno != EINTR)
            return LOCK_UNAVAILABLE;
        if (clock_now() - start >= seconds)
            return LOCK_BUSY;
        clock_pause(start);
    }
    return LOCK_TAKEN;
}

int lock_open(const struct store *store)
{
    return store_open_file(store, "locks");
}

enum lock_result lock_take(struct lock *lock, const struct store *store, enum lock_purpose purpose,
                           const struct digest *key, double seconds)
{
    *lock = (struct lock){lock_open(store), place_of(purpose, key)};
    return lock->file < 0 ? LOCK_UNAVAILABLE : await_byte(lock->file, lock->place, seconds);
}

void lock_release(struct lock *lock)
{
    if (lock->file < 0)
        return;
    /* Closing is not enough: a child forked meanwhile shares the open file. */
    set_byte(lock->file, lock->place, F_UNLCK);
    close(lock->file);
    lock->file = -1;
}

bool lock_is_held(const struct store *store, enum lock_purpose purpose, const struct digest *key)
{
    int file = openat(store->folder, "locks", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct flock range = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = place_of(purpose, key), .l_len = 1};
    bool held = fcntl(file, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
    close(file);
    return held;
}

void lock_hold(int file, const struct digest *key)
{
    set_byte(file, place_of(LOCK_HOLD, key), F_RDLCK);
}

void lock_let_go(int file, const struct digest *key)
{
    set_byte(file, place_of(LOCK_HOLD, key), F_UNLCK);
}

enum lock_result lock_enter_file(int file, double seconds)
{
    return await_byte(file, 0, seconds);
}

void lock_leave_file(int file)
{
    set_byte(file, 0, F_UNLCK);
}
