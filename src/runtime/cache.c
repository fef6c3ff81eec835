/* Looking after the cache folder. */
#include "base/sized.h"
#include "cache/counters.h"
#include "compile/launcher.h"
#include "runtime/context.h"
#include "runtime/owned.h"

#include <stdio.h>

static cl_int open_folder(struct store *store, struct settings *settings,
                          const kiln_options *options, struct error *error)
{
    *store = (struct store){.folder = -1, .path = ""};
    if (settings_resolve(settings, options, error))
        return error->code;
    return store_open(store, settings, STORE_AS_FOUND, error);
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
    struct buffer list = {0};
    for (enum area area = 0; area < AREA_COUNT; area++)
        store_list(store, area, &list);
    const struct store_item *items = BUFFER_ITEMS(&list, struct store_item);
    for (size_t i = 0; i < BUFFER_COUNT(&list, struct store_item); i++) {
        stats.entries += items[i].area == AREA_ENTRIES;
        stats.pending += items[i].area == AREA_RECIPES;
        stats.bytes += items[i].size;
    }
    buffer_free(&list);
    return stats;
}

cl_int kiln_cache_get_stats(const kiln_options *options, kiln_cache_stats *stats)
{
    if (!stats)
        return state_fail(NULL, __func__, CL_INVALID_VALUE, "stats is NULL");
    struct error error = {0};
    struct settings settings;
    struct store store;
    if (!open_folder(&store, &settings, options, &error)) {
        kiln_cache_stats own = measure(&store);
        sized_write(stats, &own, sizeof own, SIZE_THROUGH(kiln_cache_stats, seconds_saved));
    }
    store_close(&store);
    return state_report(NULL, __func__, &error);
}

cl_int kiln_cache_wait(const kiln_options *options)
{
    struct error error = {0};
    struct settings settings;
    struct store store;
    if (!open_folder(&store, &settings, options, &error))
        launcher_drain(&store, &settings, &error);
    store_close(&store);
    return state_report(NULL, __func__, &error);
}

cl_int kiln_finish_entries(kiln *k)
{
    cl_int status = kiln_wait(k);
    for (struct owned *owned = status ? NULL : k->owned; owned; owned = owned->hh.next)
        if (owned->live)
            live_finish(&k->context->programs, owned->live, &k->settings);
    return status;
}
