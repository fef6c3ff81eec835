/* Advisory locks on files. A lock belongs to one opening of its file, so it also keeps out other
 * threads, and it ends when the process does. A forked child shares the opening: release a lock
 * before closing its file. Functions that return an int give 0 or an errno value. */
#ifndef OS_FILE_LOCK_H
#define OS_FILE_LOCK_H

#include <stdbool.h>
#include <sys/types.h>

enum os_lock_mode {
    OS_UNLOCKED,
    OS_SHARED,
    OS_EXCLUSIVE
};

/* Sets the lock on one byte, which may lie past the file's end. It never waits: EAGAIN means that
 * another holder is in the way, and any other error that the file system has no locks. */
int os_lock_byte(int file, off_t offset, enum os_lock_mode mode);

/* Finds out whether another opening has any lock on a byte. */
int os_test_byte(int file, off_t offset, bool *is_locked);

/* An exclusive lock on a whole file, which is waited for. */
int os_lock_file(int file);
void os_unlock_file(int file);

#endif
