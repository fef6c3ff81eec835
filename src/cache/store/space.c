/* Adding and removing the cache's files within its size limit.
 *
 * A counter holds the space in use, so that a write need not list the folder. Writers take a lock,
 * and each adds its bytes to the counter before it writes them: one that is killed leaves the
 * counter too high, never too low. The counter is made exact again whenever the folder is listed
 * for eviction. */
#include "cache/store/space.h"

#include "base/clock.h"
#include "base/file.h"
#include "cache/format/record.h"
#include "cache/store/counters.h"
#include "cache/store/lock.h"
#include "cache/store/work_folder.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Seconds to wait for the lock: enough for another writer to evict from a very large folder. */
#define LONGEST_WAIT 5

/* Without locks, only its age tells that a temporary file's writer is gone. */
#define ABANDONED_AFTER 600

uint64_t space_for(uint64_t size)
{
    return (size + STORE_BLOCK - 1) / STORE_BLOCK * STORE_BLOCK;
}

static uint64_t space_of_file(const struct store *store, enum store_area area,
                              const struct digest *key)
{
    struct stat status;
    if (fstatat(store->folder, store_path(area, key).text, &status, AT_SYMLINK_NOFOLLOW))
        return 0;
    return space_for((uint64_t)status.st_size);
}

static bool evict(const struct store *store, struct store_item *item, struct sweep *sweep)
{
    int failure = store_remove(store, &item->path);
    if (failure == 0) {
        sweep->entries += item->area == AREA_ENTRIES;
        sweep->bytes += item->size;
    } else if (failure != ENOENT) {
        sweep->failure = failure;
    }
    return failure == 0 || failure == ENOENT;
}

/* Measures the folder and, if it takes more than is allowed, evicts until it takes `slack` less.
 * Returns the space in use. */
static uint64_t measure_and_evict(const struct store *store, struct sweep *sweep, uint64_t slack,
                                  enum lock_result locking)
{
    store_items list = {0};
    for (enum store_area area = 0; area < AREA_COUNT; area++)
        store_list(store, area, &list);
    store_sort_oldest_first(&list);
    struct store_item *items = list.items;
    size_t count = list.count;

    uint64_t used = SPACE_OF_EMPTY_FOLDER;
    for (size_t i = 0; i < count; i++) {
        bool is_expired =
            items[i].area == AREA_TEMPORARY
                ? locking == LOCK_TAKEN || clock_calendar() - items[i].used > ABANDONED_AFTER
                : items[i].used < sweep->used_before;
        if (is_expired && evict(store, &items[i], sweep))
            items[i].size = 0;
        used += space_for(items[i].size);
    }
    uint64_t goal = used > sweep->allowed ? sweep->allowed - slack : sweep->allowed;
    for (size_t i = 0; i < count && used > goal; i++)
        if (items[i].area != AREA_TEMPORARY && items[i].size && evict(store, &items[i], sweep))
            used -= space_for(items[i].size);
    ARRAY_FREE(&list);
    return used;
}

cl_int space_sweep(const struct store *store, struct sweep *sweep, struct error *error)
{
    if (store->folder < 0)
        return CL_SUCCESS;
    work_folder_sweep(store);
    struct lock lock;
    enum lock_result locking = lock_take(&lock, store, LOCK_SPACE, NULL, LONGEST_WAIT);
    uint64_t used = measure_and_evict(store, sweep, 0, locking);
    counters_set(store, COUNTER_SPACE, locking == LOCK_TAKEN ? used : 0);
    lock_release(&lock);
    if (sweep->failure)
        return error_set(error, KILN_CACHE_ERROR, "cannot change %s: %s", store->path,
                         strerror(sweep->failure));
    return CL_SUCCESS;
}

static void subtract_space(const struct store *store, uint64_t space)
{
    uint64_t used = counters_read(store).values[COUNTER_SPACE];
    if (space)
        counters_set(store, COUNTER_SPACE, used > space ? used - space : 0);
}

static int put_under_lock(const struct store *store, enum store_area area, const struct digest *key,
                          struct bytes contents, enum lock_result locking)
{
    uint64_t needed = space_for(contents.size);
    uint64_t used = counters_read(store).values[COUNTER_SPACE];
    /* A tenth more than needed goes, so that the next writes need no listing. */
    struct sweep sweep = {.allowed = store->limit - needed};
    if (used < SPACE_OF_EMPTY_FOLDER || used > sweep.allowed)
        used = measure_and_evict(store, &sweep, sweep.allowed / 10, locking);
    counters_set(store, COUNTER_SPACE, used + needed);
    uint64_t replaced = space_of_file(store, area, key);
    int failure = store_replace(store, area, key, contents);
    subtract_space(store, failure ? needed : replaced);
    return failure;
}

cl_int space_put(const struct store *store, enum store_area area, const struct digest *key,
                 struct bytes contents, struct error *error)
{
    uint64_t limit = store->limit < RECORD_SIZE_LIMIT ? store->limit : RECORD_SIZE_LIMIT;
    if (space_for(contents.size) + SPACE_OF_EMPTY_FOLDER > limit)
        return error_set(error, KILN_CACHE_ERROR,
                         "%zu bytes do not fit within the cache's limit of %" PRIu64, contents.size,
                         limit);
    struct lock lock;
    enum lock_result locking = lock_take(&lock, store, LOCK_SPACE, NULL, LONGEST_WAIT);
    int failure =
        locking == LOCK_BUSY ? EBUSY : put_under_lock(store, area, key, contents, locking);
    lock_release(&lock);
    return failure ? error_set(error, KILN_CACHE_ERROR, "cannot write to %s: %s", store->path,
                               strerror(failure))
                   : CL_SUCCESS;
}

void space_remove(const struct store *store, enum store_area area, const struct digest *key)
{
    /* The lock comes first: a writer that measured the folder after the removal would have left
     * the file out already. */
    struct lock lock;
    enum lock_result locking = lock_take(&lock, store, LOCK_SPACE, NULL, 0);
    uint64_t space = space_of_file(store, area, key);
    struct store_path path = store_path(area, key);
    if (!store_remove(store, &path) && locking != LOCK_BUSY)
        subtract_space(store, space);
    lock_release(&lock);
}
