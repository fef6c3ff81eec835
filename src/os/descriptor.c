/* Descriptors in a process whose table of them belongs to the application. */
#include "os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

int descriptor_lift(int file)
{
    if (file < 0 || file > STDERR_FILENO)
        return file;
    int lifted = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), failure = errno;
    close(file);
    errno = failure;
    return lifted;
}

/* The inode alone does not tell openings apart. Kiln may open the same file again and get the same
 * number, so each opening has a position of its own. And inotify shares one inode with epoll,
 * eventfd and others, so it gets a flag that means nothing to any of them. */
struct descriptor_mark descriptor_mark(int file)
{
    static atomic_uint count;
    struct stat status;
    if (fstat(file, &status))
        return (struct descriptor_mark){0};
    fcntl(file, F_SETFL, fcntl(file, F_GETFL) | O_APPEND);
    /* With the address, the library's and the layer's copies of this code count apart. */
    off_t position = (off_t)(((uintptr_t)&count + ++count) & INT32_MAX);
    return (struct descriptor_mark){status.st_dev, status.st_ino, fcntl(file, F_GETFL),
                                    lseek(file, position, SEEK_SET)};
}

bool descriptor_is_own(int file, const struct descriptor_mark *mark)
{
    struct stat status;
    return !fstat(file, &status) && status.st_dev == mark->device && status.st_ino == mark->inode &&
           fcntl(file, F_GETFL) == mark->flags && lseek(file, 0, SEEK_CUR) == mark->position;
}

void descriptor_close(int file, const struct descriptor_mark *mark)
{
    if (descriptor_is_own(file, mark))
        close(file);
}
