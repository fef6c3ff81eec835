/* The history of builds that were no hit. */
#include "compile/finish/history.h"

#include "base/clock.h"
#include "cache/store/space.h"
#include "driver/libraries.h"
#include "driver/location.h"

#include <unistd.h>

static void record_one(const struct plan *plan, const struct store *store, size_t index,
                       struct recipe recipe, struct bytes signatures)
{
    const struct plan_item *item = &plan->items[index];
    if (bytes_are(recipe.reason, HISTORY_NO_ENTRY) && store_has(store, AREA_HISTORY, &item->key))
        recipe.reason = bytes_of("it was built before, but its entry was removed or never stored");
    struct buffer draft = {0}, file = {0};
    struct error ignored = {0};
    struct entry entry = {.manifest = buffer_bytes(&item->manifest),
                          .name = plan->request->name,
                          .signatures = signatures};
    bool encoded = entry_encode(&entry, &draft);
    recipe.draft = buffer_bytes(&draft);
    if (encoded && recipe_encode(&recipe, &file))
        space_put(store, AREA_HISTORY, &item->key, buffer_bytes(&file), &ignored);
    error_clear(&ignored);
    buffer_free(&draft);
    buffer_free(&file);
}

void history_record(const struct plan *plan, const struct store *store, kiln_outcome outcome,
                    struct bytes reason, struct bytes signatures)
{
    /* What cannot be repeated needs no source: a bypass, or a link of one driver's binaries. */
    struct request request = *plan->request;
    if (outcome == KILN_BYPASS || request.step == STEP_LINK)
        request.source = request.parts = bytes_of("");
    struct buffer encoded = {0}, paths = {0}, owners = {0};
    const struct target *target = plan->backend->targets[0];
    if (request.source.size)
        libraries_locate_cached(target->driver, target->driver_function, &paths);
    location_list_owners(buffer_bytes(&paths), &owners);
    request_encode(&request, &encoded);
    char working[PATH_MAX];
    struct recipe recipe = {.request = buffer_bytes(&encoded),
                            .working_folder = bytes_of(getcwd(working, sizeof working)),
                            .driver_paths = buffer_bytes(&paths),
                            .driver_owners = buffer_bytes(&owners),
                            .cache_size = store->limit,
                            .wanted = plan_wanted_flags(plan),
                            .reason = reason,
                            .outcome = outcome,
                            .time = (uint64_t)(clock_calendar() * 1e6)};
    /* A record must not push out the entries that it is about. */
    for (size_t i = 0;
         i < plan->backend->target_count && encoded.size + signatures.size < store->limit / 8; i++)
        if (!plan->items[i].repeats && !encoded.failed)
            record_one(plan, store, i, recipe, signatures);
    buffer_free(&encoded);
    buffer_free(&paths);
    buffer_free(&owners);
}

bool history_read(const struct store *store, const struct digest *key, struct history_item *item)
{
    *item = (struct history_item){0};
    if (store_read(store, AREA_HISTORY, key, &item->file) ||
        recipe_decode(buffer_bytes(&item->file), &item->recipe) ||
        entry_decode(item->recipe.draft, key, &item->draft))
        return false;
    item->request = request_decode(item->recipe.request);
    return true;
}
