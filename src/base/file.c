/* Whole files and folders. */
#include "base/file.h"

#include "os/descriptor.h"
#include "os/machine.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_rest(int file, const struct stat *status, size_t limit, struct buffer *contents)
{
    if ((uint64_t)status->st_size > limit)
        return EFBIG;
    size_t start = contents->size;
    /* One byte more than the file's size, so that one read both takes it and finds its end. */
    size_t wanted = status->st_size ? (size_t)status->st_size + 1 : 4096;
    for (;;) {
        char *space = buffer_extend(contents, wanted);
        if (!space)
            return ENOMEM;
        ssize_t got = TEMP_FAILURE_RETRY(read(file, space, wanted));
        int failure = got < 0 ? errno : 0;
        buffer_truncate(contents, contents->size - wanted + (got > 0 ? (size_t)got : 0));
        if (got <= 0)
            return failure;
        if (contents->size - start > limit)
            return EFBIG;
        if (S_ISREG(status->st_mode) && status->st_size &&
            contents->size - start == (size_t)status->st_size)
            return 0;
        wanted = (size_t)got < wanted ? wanted - (size_t)got : 65536;
    }
}

int file_read(const char *path, size_t limit, struct buffer *contents)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    struct stat status;
    int failure = fstat(file, &status) ? errno : read_rest(file, &status, limit, contents);
    close(file);
    return failure;
}

int file_read_regular(int folder, const char *path, size_t limit, struct buffer *contents)
{
    int file = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return errno;
    struct stat status;
    int failure;
    if (fstat(file, &status))
        failure = errno;
    else if (!S_ISREG(status.st_mode))
        failure = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    else
        failure = read_rest(file, &status, limit, contents);
    close(file);
    return failure;
}

bool file_passes_size_limit(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur;
}

int file_write_at(int file, off_t offset, struct bytes contents)
{
    if (file_passes_size_limit((uint64_t)offset + contents.size))
        return EFBIG;
    while (contents.size) {
        ssize_t written = TEMP_FAILURE_RETRY(pwrite(file, contents.data, contents.size, offset));
        if (written < 0)
            return errno;
        offset += written;
        contents = bytes_after(contents, (size_t)written);
    }
    return 0;
}

static int write_all(int file, struct bytes contents)
{
    if (file_passes_size_limit(contents.size))
        return EFBIG;
    while (contents.size) {
        ssize_t written = TEMP_FAILURE_RETRY(write(file, contents.data, contents.size));
        if (written < 0)
            return errno;
        contents = bytes_after(contents, (size_t)written);
    }
    return 0;
}

int file_replace(struct replacement replacement, struct bytes contents)
{
    uint64_t ending;
    int failure = os_random(&ending, sizeof ending);
    if (failure)
        return failure;
    char temporary[PATH_MAX];
    if (snprintf(temporary, sizeof temporary, "%s.%016" PRIx64, replacement.temporary, ending) >=
        PATH_MAX)
        return ENAMETOOLONG;
    int file = openat(replacement.folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      replacement.mode ? replacement.mode : 0666);
    if ((file = descriptor_lift(file)) < 0)
        return errno;
    if (replacement.mode)
        fchmod(file, replacement.mode);
    failure = write_all(file, contents);
    if (close(file) && !failure)
        failure = errno;
    if (!failure && renameat(replacement.folder, temporary, replacement.folder, replacement.path))
        failure = errno;
    if (failure)
        unlinkat(replacement.folder, temporary, 0);
    return failure;
}

int file_make_folders(int folder, const char *path, mode_t mode)
{
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof partial)
        return ENAMETOOLONG;
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        snprintf(partial, end + 1, "%s", path);
        bool is_new = mkdirat(folder, partial, mode ? mode : 0777) == 0;
        if (!is_new && errno != EEXIST)
            return errno;
        if (is_new && mode)
            fchmodat(folder, partial, mode, 0);
    }
    return 0;
}

int file_remove_tree(int folder, const char *path)
{
    if (unlinkat(folder, path, 0) == 0)
        return 0;
    if (errno != EISDIR)
        return errno;
    int inner = openat(folder, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (inner < 0)
        return errno;
    DIR *listing = fdopendir(inner);
    if (!listing) {
        close(inner);
        return ENOMEM;
    }
    for (const struct dirent *item; (item = readdir(listing));)
        if (strcmp(item->d_name, ".") != 0 && strcmp(item->d_name, "..") != 0)
            file_remove_tree(inner, item->d_name);
    closedir(listing);
    return unlinkat(folder, path, AT_REMOVEDIR) ? errno : 0;
}

struct bytes file_folder_of(struct bytes path)
{
    const char *slash = memrchr(path.data, '/', path.size);
    if (!slash)
        return bytes_of(".");
    return bytes_between(path.data, slash == path.data ? slash + 1 : slash);
}
