/* A private folder in the cache folder's tmp/, for the finisher's work.
 *
 * It is not in the system's temporary folder, because a container may kill the finisher at any
 * moment, and only here is there a later process to clean up. Its owner holds a lock that is named
 * after it, so an abandoned one can be told from one in use. */
#ifndef CACHE_STORE_WORK_FOLDER_H
#define CACHE_STORE_WORK_FOLDER_H

#include "cache/store/lock.h"

struct work_folder {
    char path[PATH_MAX];
    int folder; /* negative while it does not exist */
    struct lock lock;
};

/* Chooses the path, which stays this process's until work_folder_give_up(). */
void work_folder_reserve(struct work_folder *work, const struct store *store);
void work_folder_give_up(struct work_folder *work);

/* Makes the folder, and returns 0 or an errno value. It can be made and removed many times. */
int work_folder_create(struct work_folder *work);
void work_folder_remove(struct work_folder *work);

/* Removes the folders of processes that have gone. */
void work_folder_sweep(const struct store *store);

#endif
