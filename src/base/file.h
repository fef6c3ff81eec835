/* Whole files and folders. Each function returns 0 or an errno value, and takes relative paths
 * from `folder`, which may be AT_FDCWD. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/types.h>

/* Reads a user's file, which may be a pipe, onto the end of `contents`. EFBIG if it has more than
 * `limit` bytes. */
int file_read(const char *path, size_t limit, struct buffer *contents);

/* The same for a regular file only, so that it cannot block. Any other is EINVAL or EISDIR. */
int file_read_regular(int folder, const char *path, size_t limit, struct buffer *contents);

/* Whether `size` is above the process's limit for files. Writing past that limit raises a signal
 * that ends the process. */
bool file_passes_size_limit(uint64_t size);

/* Writes all of `contents`. Past the size limit, it returns EFBIG and raises no signal. */
int file_write_at(int file, off_t offset, struct bytes contents);

/* Writes one of Kiln's own files atomically, through a temporary file. For users' files, see
 * output.h. */
struct replacement {
    int folder;
    const char *path;
    const char *temporary; /* on the same file system; a random ending is added */
    mode_t mode;           /* exact, whatever the umask; 0 leaves it to the umask */
};
int file_replace(struct replacement replacement, struct bytes contents);

/* Creates a folder and its missing parents with exactly `mode`, or for 0 as the umask says.
 * Existing ones are left alone. */
int file_make_folders(int folder, const char *path, mode_t mode);

/* Removes a file, or a folder with all that is in it. Follows no link. */
int file_remove_tree(int folder, const char *path);

/* All of `path` before its last name, or "." */
struct bytes file_folder_of(struct bytes path);

#endif
