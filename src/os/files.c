/* Files and descriptors, on Linux. */
#include "os/files.h"

#include "os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

bool os_folder_has_descriptor_links(const char *folder)
{
    struct statfs system;
    return !statfs(folder, &system) && system.f_type == PROC_SUPER_MAGIC;
}

int os_open_folder_reference(const char *path)
{
    return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int os_create_memory_file(const char *label)
{
    return descriptor_lift(memfd_create(label, MFD_CLOEXEC));
}

int os_create_unnamed_file(const char *folder, mode_t mode)
{
    /* Without /proc, the file could never be given a name. */
    if (access("/proc/self/fd", X_OK) == 0)
        return descriptor_lift(open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
    errno = EOPNOTSUPP;
    return -1;
}

int os_name_file(int file, const char *path)
{
    char source[32];
    snprintf(source, sizeof source, OS_DESCRIPTOR_FOLDER "%d", file);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) ? errno : 0;
}

/* The security modules' attributes are left out: they describe the old contents, or are set by the
 * system. */
void os_copy_attributes(const char *path, int file)
{
    char names[4096], value[4096];
    fremovexattr(file, "system.posix_acl_access"); /* a list inherited from the folder */
    ssize_t length = listxattr(path, names, sizeof names);
    for (const char *name = names; name - names < length; name += strlen(name) + 1) {
        ssize_t size = getxattr(path, name, value, sizeof value);
        if (size >= 0 && strncmp(name, "security.", strlen("security.")) != 0)
            fsetxattr(file, name, value, (size_t)size, 0);
    }
}

int os_copy_contents(int source, int target, off_t size)
{
    if (size > 0 && fallocate(target, FALLOC_FL_KEEP_SIZE, 0, size) && errno != EOPNOTSUPP)
        return errno;
    for (off_t done = 0; done < size;) {
        ssize_t sent = TEMP_FAILURE_RETRY(sendfile(target, source, &done, (size_t)(size - done)));
        if (sent <= 0)
            return sent < 0 ? errno : EIO;
    }
    return 0;
}

int os_create_pipe(int ends[2])
{
    return pipe2(ends, O_CLOEXEC) ? errno : 0;
}

void os_close_other_descriptors(void)
{
    closefrom(STDERR_FILENO + 1);
}
