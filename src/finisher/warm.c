/* Repeating a recorded build for today's driver. */
#include "finisher/finisher.h"

#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "compile/build.h"
#include "compile/finish/handoff.h"
#include "compile/finish/history.h"
#include "compile/native/loader.h"
#include "driver/location.h"
#include "finisher/recorded.h"
#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>

/* The build uses the recorded program's variables, salt and folder. */
static void adopt_settings(const struct history_item *item, struct settings *settings)
{
    struct bytes rest = item->draft.manifest;
    for (struct bytes variable; fields_next_tagged(&rest, MANIFEST_VARIABLE, &variable);) {
        char *copy = bytes_copy(variable);
        if (copy)
            putenv(copy);
    }
    setenv("KILN_CACHE", "off", 1); /* for Kiln's layer, if that is among the drivers */
    recorded_adopt_salt(item->draft.manifest, settings);
    settings->cache = KILN_CACHE_ON;
    settings->finish = KILN_FINISH_WAIT;
    settings->cache_size = item->recipe.cache_size;
    settings->trace[0] = '\0';
    snprintf(settings->finisher, sizeof settings->finisher, "%s", os_own_program());
    recorded_enter_folder(&item->recipe, "/");
}

/* Loads the program's driver, as it is today. The caller's drivers serve if that has gone, or if
 * the caller chooses them. Returns false if the program's is not to be trusted. */
static bool adopt_driver(const struct recipe *recipe)
{
    const char *chosen = getenv("OCL_ICD_VENDORS");
    struct buffer reason = {0};
    bool is_trusted =
        (chosen && *chosen) ||
        location_load(recipe->driver_paths, recipe->driver_owners, &reason) != LOCATION_REFUSED;
    buffer_free(&reason);
    return is_trusted;
}

static bool shares(const struct target *target, struct bytes manifest, enum manifest_tag tag)
{
    return bytes_equal(fields_find(buffer_bytes(&target->identity), tag),
                       fields_find(manifest, tag));
}

/* Prefers the device of the recorded name. Upgrades rename devices, so any of the platform's will
 * do. */
static int rate_by_names(const struct target *target, struct bytes manifest)
{
    return shares(target, manifest, MANIFEST_PLATFORM)
               ? 1 + shares(target, manifest, MANIFEST_DEVICE)
               : 0;
}

/* The process ends with this, and takes the driver's objects with it. */
enum warming warm_run(const struct store *store, struct settings settings, const struct digest *key)
{
    static struct history_item item;
    static struct target target;
    static struct plan plan;
    static struct built built;
    static struct error error;
    os_set_process_name("kiln-step");
    if (!history_read(store, key, &item))
        return WARMING_NOT_NEEDED;
    adopt_settings(&item, &settings);
    if (!adopt_driver(&item.recipe))
        return WARMING_DRIVER_REFUSED;
    if (!recorded_find_device(item.draft.manifest, rate_by_names, &target))
        return WARMING_NO_DEVICE;
    struct backend backend = {&loader_dispatch,
                              clCreateContext(NULL, 1, &target.device, NULL, NULL, NULL),
                              (const struct target *[]){&target}, 1, &settings};
    enum warming result = backend.context ? WARMING_DOES_NOT_BUILD : WARMING_NO_DEVICE;
    if (backend.context && !plan_make(&plan, &backend, &item.request, &error) &&
        !build_run(&plan, NULL, &built, &error)) {
        handoff_release(&built.handoffs, HANDOFF_NOW, NULL);
        result =
            store_has(store, AREA_ENTRIES, &plan.items[0].key) ? WARMING_BUILT : WARMING_NOT_STORED;
        result = built.outcome == KILN_HIT ? WARMING_NOT_NEEDED : result;
    }
    plan_free(&plan);
    plan = (struct plan){0};
    return result;
}
