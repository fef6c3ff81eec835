/* Counting, finishing and emptying the cache folder. */
#include "base/clock.h"
#include "base/sized.h"
#include "cache/store/counters.h"
#include "cache/store/space.h"
#include "compile/finish/handoff.h"
#include "compile/finish/pending.h"
#include "compile/finish/uploads.h"
#include "runtime/context.h"
#include "runtime/folder/folder.h"
#include "runtime/folder/remote_store.h"
#include "runtime/folder/status.h"
#include "runtime/owned.h"

#include <math.h>
#include <stdio.h>

static void count_unfinished(const struct store *store, kiln_cache_stats *stats)
{
    store_items list = {0};
    status_list_keys(store, false, &list);
    for (size_t i = 0; i < list.count; i++) {
        struct buffer failure = {0};
        kiln_entry_state state = status_read(store, &list.items[i].key, &failure);
        stats->pending += state == KILN_ENTRY_PENDING;
        stats->failed += state == KILN_ENTRY_FAILED;
        if (failure.size)
            snprintf(stats->failure, sizeof stats->failure, "%s", buffer_text(&failure));
        buffer_free(&failure);
    }
    ARRAY_FREE(&list);
}

static kiln_cache_stats measure(const struct store *store)
{
    struct counters counters = counters_read(store);
    kiln_cache_stats stats = {
        .limit = store->limit,
        .hits = counters.values[COUNTER_HITS],
        .misses = counters.values[COUNTER_MISSES],
        .remote_hits = counters.values[COUNTER_REMOTE_HITS],
        .bypassed = counters.values[COUNTER_BYPASSED],
        .seconds_saved = (double)counters.values[COUNTER_MICROSECONDS_SAVED] * 1e-6,
    };
    snprintf(stats.folder, sizeof stats.folder, "%s", store->path);
    store_items list = {0};
    for (enum store_area area = 0; area < AREA_COUNT; area++)
        store_list(store, area, &list);
    const struct store_item *items = list.items;
    for (size_t i = 0; i < list.count; i++) {
        stats.entries += items[i].area == AREA_ENTRIES;
        stats.tunings += items[i].area == AREA_TUNINGS;
        stats.bytes += items[i].size;
    }
    ARRAY_FREE(&list);
    count_unfinished(store, &stats);
    return stats;
}

cl_int kiln_cache_describe(const kiln_options *options, kiln_cache_stats *stats)
{
    if (!stats)
        return state_fail(NULL, __func__, CL_INVALID_VALUE, "stats is NULL");
    struct folder folder;
    if (!folder_open(&folder, options, FOLDER_READ)) {
        kiln_cache_stats own = measure(&folder.store);
        if (counters_are_foreign(&folder.store))
            log_warning(&folder.settings.log, "%s/counters is not Kiln's, so nothing is counted",
                        folder.store.path);
        remote_store_describe(&folder, &own);
        sized_write(stats, &own, sizeof own, SIZE_THROUGH(kiln_cache_stats, remote_fault));
    }
    return folder_close(&folder, __func__);
}

cl_int kiln_cache_wait(const kiln_options *options)
{
    struct folder folder;
    if (!folder_open(&folder, options, FOLDER_READ) &&
        !pending_finish_all(&folder.settings, &folder.store, &folder.error))
        uploads_await(&folder.settings, &folder.store, NULL, INFINITY, &folder.settings.log);
    return folder_close(&folder, __func__);
}

cl_int kiln_cache_wait_for(const kiln_options *options, const char *const *keys, size_t count)
{
    struct folder folder;
    ARRAY(struct digest) digests = {0};
    folder_open(&folder, options, FOLDER_READ);
    for (size_t i = 0; i < count && !folder.error.code; i++) {
        struct digest key;
        if (keys && digest_parse(bytes_of(keys[i]), &key))
            ARRAY_PUSH(&digests, key);
        else
            error_set(&folder.error, CL_INVALID_VALUE, "keys[%zu] is not 64 hexadecimal digits", i);
    }
    if (digests.failed)
        error_out_of_memory(&folder.error);
    if (!folder.error.code)
        handoff_await_keys(&folder.settings, digests.items, digests.count, HANDOFF_AS_SET);
    ARRAY_FREE(&digests);
    return folder_close(&folder, __func__);
}

static cl_int sweep_folder(struct folder *folder, struct sweep sweep, kiln_cache_tally *tally)
{
    space_sweep(&folder->store, &sweep, &folder->error);
    folder_give_tally(tally, (kiln_cache_tally){.entries = sweep.entries, .bytes = sweep.bytes});
    return folder->error.code;
}

cl_int kiln_cache_prune(const kiln_options *options, double seconds, kiln_cache_tally *tally)
{
    if (!(seconds >= 0))
        return state_fail(NULL, __func__, CL_INVALID_VALUE, "the age is %g seconds", seconds);
    struct folder folder;
    if (!folder_open(&folder, options, FOLDER_CHANGE))
        sweep_folder(&folder,
                     (struct sweep){.allowed = folder.store.limit,
                                    .used_before = seconds > 0 ? clock_calendar() - seconds : 0},
                     tally);
    return folder_close(&folder, __func__);
}

cl_int kiln_cache_clear(const kiln_options *options, kiln_cache_tally *tally)
{
    struct folder folder;
    if (!folder_open(&folder, options, FOLDER_CHANGE) &&
        !sweep_folder(&folder, (struct sweep){.used_before = INFINITY}, tally))
        for (enum counter counter = COUNTER_HITS; counter < COUNTER_COUNT; counter++)
            counters_set(&folder.store, counter, 0);
    return folder_close(&folder, __func__);
}

uint64_t kiln_cache_parse_size(const char *text)
{
    return text ? settings_parse_size(text) : 0;
}

cl_int kiln_cache_finish(kiln *k)
{
    cl_int status = kiln_wait(k);
    for (struct owned *owned = status ? NULL : k->owned; owned; owned = owned->hh.next)
        if (owned->live)
            live_finish(&k->context->programs, owned->live, &k->settings);
    return status;
}
