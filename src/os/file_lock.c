/* Locks on files, on Linux: open file description locks for bytes, and flock() for whole files. */
#include "os/file_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static struct flock one_byte(off_t offset, enum os_lock_mode mode)
{
    const short types[] = {
        [OS_UNLOCKED] = F_UNLCK, [OS_SHARED] = F_RDLCK, [OS_EXCLUSIVE] = F_WRLCK};
    return (struct flock){
        .l_type = types[mode], .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
}

int os_lock_byte(int file, off_t offset, enum os_lock_mode mode)
{
    struct flock range = one_byte(offset, mode);
    if (!fcntl(file, F_OFD_SETLK, &range))
        return 0;
    return errno == EACCES || errno == EINTR ? EAGAIN : errno;
}

int os_test_byte(int file, off_t offset, bool *is_locked)
{
    struct flock range = one_byte(offset, OS_EXCLUSIVE);
    int failure = fcntl(file, F_OFD_GETLK, &range) ? errno : 0;
    *is_locked = !failure && range.l_type != F_UNLCK;
    return failure;
}

int os_lock_file(int file)
{
    return TEMP_FAILURE_RETRY(flock(file, LOCK_EX)) ? errno : 0;
}

void os_unlock_file(int file)
{
    flock(file, LOCK_UN);
}
