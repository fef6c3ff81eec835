/* Writes users' files, for the library and the program alike. A file appears whole or not at all.
 *
 * The bytes go to a file without a name in the target's folder, so a process that is killed leaves
 * nothing. That file then takes the target's place, with its owner, mode and attributes. Symbolic
 * links are followed. What cannot be replaced, such as a pipe or /dev/stdout, is written directly.
 *
 * Functions that return an int give 0 or an errno value. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include "base/buffer.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

struct output_file {
    FILE *stream;
    char target[PATH_MAX]; /* empty when writing directly */

    /* The name that the new file has just before it replaces another. On a file system that cannot
     * make a file without a name, such as NFS, it has this name from the start. */
    char temporary[PATH_MAX];
    bool has_name;
};

/* After success, write to file->stream, then commit or discard. */
int output_open(struct output_file *file, const char *path);

/* Closes the file. It fails, and discards, if any write to the stream has failed. */
int output_commit(struct output_file *file);
void output_discard(struct output_file *file);

/* Opens, writes and commits in one call. */
int output_save(const char *path, struct bytes contents);

/* Whether `path` could be written now, to find out before long work. It leaves nothing behind. */
int output_check(const char *path);

/* Whether writing to `path` would replace a file or make one, and not write to it directly. */
bool output_replaces(const char *path);

/* What a path leads to: a file, or the folder and name that one would get. */
struct output_identity {
    dev_t device;
    ino_t inode;
    char name[NAME_MAX + 1]; /* empty if the file exists */
    bool is_regular;         /* or would be */
};

/* False if the path leads nowhere. */
bool output_identify(const char *path, struct output_identity *identity);

/* Whether two paths lead to one regular file, or would once it is made. */
bool output_is_same(const char *one, const char *other);

/* Whether a regular file has no write permission at all. Kiln leaves it alone even as root. */
static inline bool output_is_read_only(const struct stat *status)
{
    return S_ISREG(status->st_mode) && !(status->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH));
}

#endif
