/* Writes users' files atomically, through a temporary file. */
#include "base/output.h"

#include "base/file.h"
#include "os/descriptor.h"
#include "os/files.h"
#include "os/machine.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define MOST_LINKS 40 /* as in the kernel */

/* Makes the path of `name` in the folder that holds `path`. */
static int path_beside(char result[PATH_MAX], const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - path) : 0;
    int length = snprintf(result, PATH_MAX, "%.*s%s", folder_length, path, name);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* Follows links to the name that the file has, or will have. A link to a descriptor, such as
 * /dev/stdout, gives an empty name: whoever holds that descriptor would not see a new file.
 */
static int follow_links(const char *path, char target[PATH_MAX])
{
    int failure = path_beside(target, "", path);
    for (int links = 0; !failure; links++) {
        char text[PATH_MAX] = "", next[PATH_MAX];
        if (readlink(target, text, sizeof text - 1) < 0)
            break;
        if (!path_beside(next, target, ".") && os_folder_has_descriptor_links(next)) {
            target[0] = '\0';
            break;
        }
        failure = links < MOST_LINKS ? path_beside(next, target, text) : ELOOP;
        memcpy(target, next, PATH_MAX);
    }
    return failure;
}

/* Finds the file that writing to `path` replaces, or leaves `target` empty if it is written
 * directly. Permission is checked here, because a rename would replace even a read-only file. */
static int find_target(const char *path, char target[PATH_MAX])
{
    struct stat status;
    target[0] = '\0';
    if (stat(path, &status))
        return errno == ENOENT && *path ? follow_links(path, target) : errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS))
        return errno;
    if (output_is_read_only(&status))
        return EACCES;
    return S_ISREG(status.st_mode) ? follow_links(path, target) : 0;
}

bool output_replaces(const char *path)
{
    char target[PATH_MAX];
    return !find_target(path, target) && target[0];
}

bool output_identify(const char *path, struct output_identity *identity)
{
    struct stat status;
    char target[PATH_MAX] = "", folder[PATH_MAX];
    bool exists = !stat(path, &status);
    if (!exists &&
        (follow_links(path, target) || path_beside(folder, target, ".") || stat(folder, &status)))
        return false;
    *identity = (struct output_identity){.device = status.st_dev,
                                         .inode = status.st_ino,
                                         .is_regular = !exists || S_ISREG(status.st_mode)};
    return snprintf(identity->name, sizeof identity->name, "%s", basename(target)) <= NAME_MAX;
}

bool output_is_same(const char *one, const char *other)
{
    struct output_identity first, second;
    return output_identify(one, &first) && output_identify(other, &second) && first.is_regular &&
           first.device == second.device && first.inode == second.inode &&
           strcmp(first.name, second.name) == 0;
}

/* Returns a descriptor, or -1 with errno set. */
static int create_temporary(struct output_file *file)
{
    uint64_t random;
    char name[32], folder[PATH_MAX];
    if ((errno = os_random(&random, sizeof random)))
        return -1;
    snprintf(name, sizeof name, ".kiln-%016" PRIx64 ".tmp", random);
    if ((errno = path_beside(file->temporary, file->target, name)) ||
        (errno = path_beside(folder, file->target, ".")))
        return -1;
    /* A replacement stays private until it has the old file's permissions. */
    mode_t mode = access(file->target, F_OK) ? 0666 : 0600;
    int descriptor = os_create_unnamed_file(folder, mode);
    if (descriptor >= 0 || errno != EOPNOTSUPP)
        return descriptor;
    descriptor =
        descriptor_lift(open(file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    file->has_name = descriptor >= 0;
    return descriptor;
}

int output_open(struct output_file *file, const char *path)
{
    *file = (struct output_file){0};
    int failure = find_target(path, file->target);
    if (failure)
        return failure;
    /* Appending keeps what a shell has already sent to the same descriptor. */
    int descriptor = file->target[0]
                         ? create_temporary(file)
                         : descriptor_lift(open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY));
    if (descriptor < 0)
        return errno;
    if ((file->stream = fdopen(descriptor, "wb")))
        return 0;
    close(descriptor);
    output_discard(file);
    return ENOMEM;
}

static bool take_owner(int temporary, const struct stat *old)
{
    struct stat own;
    return !fstat(temporary, &own) && ((own.st_uid == old->st_uid && own.st_gid == old->st_gid) ||
                                       !fchown(temporary, old->st_uid, old->st_gid));
}

/* Overwrites a file that can be written but not replaced: another user's, or one that is mounted on
 * its own. */
static int copy_over(int temporary, const char *path)
{
    int target = descriptor_lift(open(path, O_WRONLY | O_CLOEXEC));
    if (target < 0)
        return errno;
    off_t size = lseek(temporary, 0, SEEK_END);
    int failure = os_copy_contents(temporary, target, size);
    if (!failure && (ftruncate(target, size) || fsync(target)))
        failure = errno;
    close(target);
    return failure;
}

static int publish(struct output_file *file, int temporary)
{
    struct stat old;
    bool replaces = stat(file->target, &old) == 0;
    if (replaces) {
        if (!take_owner(temporary, &old))
            return copy_over(temporary, file->target);
        os_copy_attributes(file->target, temporary);
        fchmod(temporary, old.st_mode & ALLPERMS);
    }
    /* The old contents may be the input, of which a power cut must not leave an empty file. And
     * NFS, where the temporary file has a name, reports a failed write only now. */
    if ((replaces || file->has_name) && fsync(temporary) && errno != EINVAL)
        return errno;
    if (!file->has_name) {
        int failure = replaces ? EEXIST : os_name_file(temporary, file->target);
        if (failure != EEXIST || (failure = os_name_file(temporary, file->temporary)))
            return failure;
        file->has_name = true;
    }
    if (rename(file->temporary, file->target))
        return errno == EBUSY ? copy_over(temporary, file->target) : errno;
    file->has_name = false;
    return 0;
}

int output_commit(struct output_file *file)
{
    int failure = 0;
    if (ferror(file->stream) || fflush(file->stream))
        failure = errno ? errno : EIO;
    else if (file->target[0])
        failure = publish(file, fileno(file->stream));
    output_discard(file);
    return failure;
}

void output_discard(struct output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->has_name)
        unlink(file->temporary);
    file->stream = NULL;
    file->has_name = false;
}

int output_save(const char *path, struct bytes contents)
{
    struct output_file file;
    int failure = file_passes_size_limit(contents.size) ? EFBIG : output_open(&file, path);
    if (failure)
        return failure;
    fwrite(contents.data, 1, contents.size, file.stream);
    return output_commit(&file);
}

int output_check(const char *path)
{
    struct output_file file;
    int failure = find_target(path, file.target);
    /* Opening a pipe would wait for its reader, and closing it would end that reader's input. */
    if (!failure && file.target[0] && !(failure = output_open(&file, path)))
        output_discard(&file);
    return failure;
}
