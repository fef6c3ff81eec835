/* Descriptors in a process whose table of them belongs to the application.
 *
 * The application may have closed its standard streams, so that a new file takes the number of one
 * and receives what is printed there. And it may close every descriptor, as daemons do, so that a
 * number which Kiln kept comes to stand for one of the application's files. */
#ifndef OS_DESCRIPTOR_H
#define OS_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/types.h>

/* Moves a newly opened descriptor above the standard streams, and returns its number. A negative
 * number is returned as it is, with errno unchanged, so this can wrap a call of open(). */
int descriptor_lift(int file);

/* Tells one opening of a file from every other. */
struct descriptor_mark {
    dev_t device;
    ino_t inode;
    int flags;
    off_t position;
};

/* For a descriptor that stays open during a compile or between two calls of the application. It
 * must not be a file that is read or written at its position, because this changes that. */
struct descriptor_mark descriptor_mark(int file);

/* Whether the number still stands for what was marked. Ask before each use. */
bool descriptor_is_own(int file, const struct descriptor_mark *mark);

/* Closes it, unless it is no longer Kiln's. */
void descriptor_close(int file, const struct descriptor_mark *mark);

#endif
