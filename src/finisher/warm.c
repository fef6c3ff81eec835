/* Repeating a recorded build for today's driver. */
#include "finisher/finisher.h"

#include "cache/fields.h"
#include "cache/manifest.h"
#include "compile/build.h"
#include "compile/handoff.h"
#include "compile/history.h"
#include "compile/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* The drivers are the caller's, but what changed the code is the recorded program's. */
static void adopt_surroundings(const struct history_item *item, struct settings *settings)
{
    struct bytes rest = item->draft.manifest;
    for (struct bytes variable; fields_next_tagged(&rest, MANIFEST_VARIABLE, &variable);) {
        char *copy = bytes_copy(variable);
        if (copy)
            putenv(copy);
    }
    setenv("KILN_CACHE", "off", 1); /* for Kiln's layer, if that is among the drivers */
    snprintf(settings->salt, sizeof settings->salt, "%.*s",
             BYTES_FORMAT(fields_find(item->draft.manifest, MANIFEST_SALT)));
    settings->cache = KILN_CACHE_ON;
    settings->finish = KILN_FINISH_WAIT;
    settings->cache_size = item->recipe.cache_size;
    settings->trace[0] = '\0';
    snprintf(settings->finisher, sizeof settings->finisher, "/proc/self/exe");
    char *folder = bytes_copy(item->recipe.working_folder);
    int ignored = folder && chdir(folder) == 0 ? 0 : chdir("/");
    (void)ignored;
    free(folder);
}

static bool shares(const struct target *target, struct bytes manifest, enum manifest_tag tag)
{
    return bytes_equal(fields_find(buffer_bytes(&target->identity), tag),
                       fields_find(manifest, tag));
}

/* The device of that name, or else, since upgrades rename devices, its platform's first. */
static bool find_device(struct bytes manifest, struct target *best)
{
    struct buffer devices = {0};
    loader_list_devices(&devices);
    int best_likeness = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&devices, cl_device_id); i++) {
        struct target target;
        struct error ignored = {0};
        int likeness = 0;
        if (!target_describe(&target, &loader_dispatch, BUFFER_ITEMS(&devices, cl_device_id)[i],
                             &ignored) &&
            shares(&target, manifest, MANIFEST_PLATFORM))
            likeness = 1 + shares(&target, manifest, MANIFEST_DEVICE);
        target_free(likeness > best_likeness ? best : &target);
        if (likeness > best_likeness) {
            *best = target;
            best_likeness = likeness;
        }
        error_clear(&ignored);
    }
    buffer_free(&devices);
    return best_likeness > 0;
}

/* The process ends with this, and takes the driver's objects with it. */
enum warming warm_run(const struct store *store, struct settings settings, const struct digest *key)
{
    static struct history_item item;
    static struct target target;
    static struct plan plan;
    static struct built built;
    static struct error error;
    prctl(PR_SET_NAME, "kiln-step");
    if (!history_read(store, key, &item))
        return WARMING_NOT_NEEDED;
    adopt_surroundings(&item, &settings);
    if (!find_device(item.draft.manifest, &target))
        return WARMING_NO_DEVICE;
    struct site site = {&loader_dispatch,
                        clCreateContext(NULL, 1, &target.device, NULL, NULL, NULL),
                        (const struct target *[]){&target}, 1, &settings};
    enum warming result = site.context ? WARMING_DOES_NOT_BUILD : WARMING_NO_DEVICE;
    if (site.context && !plan_make(&plan, &site, &item.request, &error) &&
        !build_run(&plan, NULL, &built, &error)) {
        handoff_settle(&built.handoffs, HANDOFF_NOW, NULL);
        result = store_age(store, AREA_ENTRIES, &plan.items[0].key) < 0 ? WARMING_NOT_STORED
                                                                        : WARMING_BUILT;
        result = built.outcome == KILN_HIT ? WARMING_NOT_NEEDED : result;
    }
    plan_free(&plan);
    plan = (struct plan){0};
    return result;
}
