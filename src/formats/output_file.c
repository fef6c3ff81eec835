/* Replaces files through a temporary name. */
#include "formats/output_file.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Such a name may lead to a regular file, but whoever holds the descriptor would not see a
 * replacement. */
static bool names_a_descriptor(const char *path)
{
    return fnmatch("/dev/std*", path, FNM_PATHNAME) == 0 ||
           fnmatch("/dev/fd/*", path, FNM_PATHNAME) == 0 ||
           fnmatch("/proc/*/fd/*", path, FNM_PATHNAME) == 0;
}

static bool is_written_directly(const char *path)
{
    struct stat status;
    if (names_a_descriptor(path))
        return true;
    if (stat(path, &status) == 0)
        return !S_ISREG(status.st_mode);
    /* A link to a file that is yet to be made has no contents to protect. */
    return lstat(path, &status) == 0;
}

/* A rename would replace a read-only file, so permission is asked for here. */
static bool check_target(const char *path, struct format_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (errno == ENOENT && *path) || FORMAT_FAIL(error, "%s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return FORMAT_FAIL(error, "%s", strerror(EISDIR));
    return access(path, W_OK) == 0 || FORMAT_FAIL(error, "%s", strerror(errno));
}

/* Not mkstemp, whose files ignore the umask. */
static FILE *create_temporary(struct output_file *file)
{
    const char *slash = strrchr(file->target, '/');
    int folder_length = slash ? (int)(slash + 1 - file->target) : 0;
    for (unsigned attempt = 0;; attempt++) {
        char *name = NULL;
        if (asprintf(&name, "%.*s.kiln-%d-%u.tmp", folder_length, file->target, (int)getpid(),
                     attempt) < 0)
            return NULL;
        FILE *stream = fopen(name, "wbxe");
        if (stream) {
            file->temporary = name;
            return stream;
        }
        int cause = errno;
        free(name);
        errno = cause;
        if (cause != EEXIST)
            return NULL;
    }
}

static FILE *open_replacement(struct output_file *file, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    file->target = exists ? realpath(path, NULL) : strdup(path);
    FILE *stream = file->target ? create_temporary(file) : NULL;
    if (stream && exists)
        fchmod(fileno(stream), status.st_mode & ACCESSPERMS);
    return stream;
}

bool output_file_open(struct output_file *file, const char *path, struct format_error *error)
{
    *file = (struct output_file){0};
    if (!check_target(path, error))
        return false;
    /* Appending keeps what a shell has already sent to the same descriptor. */
    file->stream = is_written_directly(path) ? fopen(path, "abe") : open_replacement(file, path);
    if (file->stream)
        return true;
    format_explain(error, "%s", strerror(errno));
    output_file_discard(file);
    return false;
}

bool output_file_check(const char *path, struct format_error *error)
{
    /* Opening a pipe would wait for its reader, and closing it would end that reader's input. */
    if (is_written_directly(path))
        return check_target(path, error);
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    output_file_discard(&file);
    return true;
}

bool output_file_commit(struct output_file *file, struct format_error *error)
{
    bool written = !ferror(file->stream);
    written = fclose(file->stream) == 0 && written;
    file->stream = NULL;
    if (written && file->temporary)
        written = rename(file->temporary, file->target) == 0;
    if (written) {
        free(file->temporary);
        file->temporary = NULL;
    } else {
        format_explain(error, "%s", strerror(errno));
    }
    output_file_discard(file);
    return written;
}

void output_file_discard(struct output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->target);
    *file = (struct output_file){0};
}
