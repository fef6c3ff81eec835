/* What Kiln needs of files and descriptors beyond POSIX. A function that makes a descriptor returns
 * it, or -1 with errno set, and that descriptor is closed on exec. Unless noted, other functions
 * that return an int give 0 or an errno value. */
#ifndef OS_FILES_H
#define OS_FILES_H

#include <stdbool.h>
#include <sys/types.h>

/* This, followed by a descriptor's number, is a path to what the descriptor has open. */
#define OS_DESCRIPTOR_FOLDER "/proc/self/fd/"

/* Whether the links in `folder` stand for open files, as those above do, and not for paths. */
bool os_folder_has_descriptor_links(const char *folder);

/* Opens a folder only to refer to it, which needs no permission to list it. */
int os_open_folder_reference(const char *path);

/* Creates a file that lives in memory. `label` is only for debugging. */
int os_create_memory_file(const char *label);

/* Creates a file without a name on the file system of `folder`. It vanishes when it is closed,
 * unless os_name_file() has given it a name. errno is EOPNOTSUPP where there are no such files. */
int os_create_unnamed_file(const char *folder, mode_t mode);
int os_name_file(int file, const char *path);

/* Gives `file` the access control list and the extended attributes of `path`, as far as it can. */
void os_copy_attributes(const char *path, int file);

/* Writes the first `size` bytes of `source` over the start of `target`, which was just opened.
 * Space is reserved first where that is possible, so that a full disk leaves the old contents. */
int os_copy_contents(int source, int target, off_t size);

/* Makes a pipe whose ends are closed on exec. */
int os_create_pipe(int ends[2]);

/* Closes every descriptor but the three standard streams. */
void os_close_other_descriptors(void);

#endif
