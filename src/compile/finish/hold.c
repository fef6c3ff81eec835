/* Shared locks by which a running program tells other processes that more is to come. */
#include "compile/finish/hold.h"

#include "base/table.h"
#include "cache/store/lock.h"
#include "os/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct hold_file {
    struct hold_file *next;
    int descriptor;
    struct descriptor_mark mark;
    pid_t process;
    struct digest mount_namespace;
    size_t users;
    char folder[];
};

static struct hold_file *files;

/* A forked child shares the open file, whose locks are still its parent's. The application may also
 * have closed the descriptor. */
static bool is_own(const struct hold_file *file)
{
    return file->process == getpid() && descriptor_is_own(file->descriptor, &file->mark);
}

static struct hold_file *find_or_open(const struct store *store)
{
    struct stat status;
    for (struct hold_file *file = files; file; file = file->next)
        if (strcmp(file->folder, store->path) == 0 && is_own(file) &&
            !fstat(file->descriptor, &status) && status.st_nlink)
            return file;

    size_t path_size = strlen(store->path) + 1;
    struct hold_file *file = calloc(1, sizeof *file + path_size);
    if (!file || (file->descriptor = lock_open(store)) < 0) {
        free(file);
        return NULL;
    }
    file->mark = descriptor_mark(file->descriptor);
    file->process = getpid();
    memcpy(file->folder, store->path, path_size);
    lock_hold(file->descriptor, LOCK_BUILDER, NULL);
    file->mount_namespace = lock_namespace_key(os_mount_namespace());
    lock_hold(file->descriptor, LOCK_NAMESPACE, &file->mount_namespace);
    LL_PREPEND(files, file);
    return file;
}

struct hold_file *hold_take(const struct store *store)
{
    struct hold_file *file = find_or_open(store);
    if (file)
        file->users++;
    return file;
}

void hold_release(struct hold_file *file)
{
    if (!file || --file->users)
        return;
    if (is_own(file)) {
        lock_release_hold(file->descriptor, LOCK_BUILDER, NULL);
        lock_release_hold(file->descriptor, LOCK_NAMESPACE, &file->mount_namespace);
    }
    LL_DELETE(files, file);
    descriptor_close(file->descriptor, &file->mark);
    free(file);
}

void hold_take_key(const struct hold_file *file, const struct digest *key)
{
    if (file)
        lock_hold(file->descriptor, LOCK_HOLD, key);
}

void hold_release_key(const struct hold_file *file, const struct digest *key)
{
    if (file && is_own(file))
        lock_release_hold(file->descriptor, LOCK_HOLD, key);
}
