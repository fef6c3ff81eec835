/* Noticing that a cached program has grown. */
#include "compile/finish/growth.h"

#include "base/clock.h"
#include "cache/store/entry_state.h"
#include "compile/finish/pending.h"

#include <stdlib.h>

struct growth_watch {
    const struct driver *driver;
    struct buffer note; /* the driver's own, on where it keeps this program's code */
    double loaded;      /* clock_calendar() */
    struct recipe_inputs inputs;
};

struct growth_watch *growth_watch_start(const struct plan *plan, struct bytes binary)
{
    const struct driver *driver = backend_driver(plan->backend);
    if (!driver->unpack_folder || !request_is_executable(plan->request) ||
        plan->backend->settings->finish == KILN_FINISH_OFF)
        return NULL;
    struct growth_watch *watch = malloc(sizeof *watch);
    if (watch) {
        *watch = (struct growth_watch){
            .driver = driver, .loaded = clock_calendar(), .inputs = recipe_inputs_of(plan)};
        driver->unpack_folder(binary, &watch->note);
    }
    return watch;
}

void growth_watch_free(struct growth_watch *watch)
{
    if (!watch)
        return;
    buffer_free(&watch->note);
    recipe_inputs_free(&watch->inputs);
    free(watch);
}

bool growth_has_happened(const struct growth_watch *watch)
{
    return watch->driver->compiled_since(buffer_text(&watch->note), watch->loaded);
}

bool growth_write_recipe(const struct growth_watch *watch, const struct store *store,
                         const struct digest *key, struct error *error)
{
    struct buffer file = {0};
    struct entry entry;
    bool is_written = entry_state(store, key) != ENTRY_FAILED &&
                      !store_read(store, AREA_ENTRIES, key, &file) &&
                      !entry_decode(buffer_bytes(&file), key, &entry) &&
                      !pending_write_recipe(store, entry, &watch->inputs, entry.flags, error);
    buffer_free(&file);
    return is_written;
}
