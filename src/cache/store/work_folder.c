/* The finisher's private folders. */
#include "cache/store/work_folder.h"

#include "base/clock.h"
#include "base/file.h"
#include "os/machine.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "finisher-"

/* Without locks, only its age in seconds tells that a folder's owner has gone. */
#define ABANDONED_AFTER (4 * 3600)

void work_folder_reserve(struct work_folder *work, const struct store *store)
{
    struct digest name = {0};
    os_random(&name, sizeof name);
    snprintf(work->path, sizeof work->path, "%s/tmp/" PREFIX "%s", store->path,
             digest_name(&name).text);
    work->folder = -1;
    store_make_areas(store, AREA_TEMPORARY);
    lock_take(&work->lock, store, LOCK_FINISH, &name, 0);
}

void work_folder_give_up(struct work_folder *work)
{
    work_folder_remove(work);
    lock_release(&work->lock);
}

int work_folder_create(struct work_folder *work)
{
    if (mkdir(work->path, 0700) || chmod(work->path, 0700)) /* whatever the umask */
        return errno;
    work->folder = open(work->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
    return work->folder < 0 ? errno : 0;
}

void work_folder_remove(struct work_folder *work)
{
    if (work->folder >= 0)
        close(work->folder);
    work->folder = -1;
    file_remove_tree(AT_FDCWD, work->path);
}

static void remove_if_abandoned(const struct store *store, int parent, const char *name)
{
    struct digest digest;
    struct stat status;
    if (!bytes_start_with(bytes_of(name), PREFIX) ||
        !digest_parse(bytes_of(name + strlen(PREFIX)), &digest) ||
        fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW))
        return;
    struct lock lock;
    enum lock_result locking = lock_take(&lock, store, LOCK_FINISH, &digest, 0);
    if (locking == LOCK_TAKEN || clock_calendar() - clock_seconds(status.st_mtim) > ABANDONED_AFTER)
        file_remove_tree(parent, name);
    lock_release(&lock);
}

void work_folder_sweep(const struct store *store)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tmp", store->path);
    DIR *listing = opendir(path);
    if (!listing)
        return;
    for (const struct dirent *item; (item = readdir(listing));)
        remove_if_abandoned(store, dirfd(listing), item->d_name);
    closedir(listing);
}
