/* Noticing that a cached program has grown.
 *
 * Some drivers compile more code when a kernel is launched in a new way, even for a program that
 * was loaded from a binary. The entry is then finished again, so that the next process gets that
 * code too. Nothing here calls OpenCL. */
#ifndef COMPILE_FINISH_GROWTH_H
#define COMPILE_FINISH_GROWTH_H

#include "cache/store/store.h"
#include "compile/key/plan.h"

struct growth_watch;

/* Starts to watch a program that was just loaded from `binary`. Returns NULL if it cannot grow. */
struct growth_watch *growth_watch_start(const struct plan *plan, struct bytes binary);

/* `watch` may be NULL. */
void growth_watch_free(struct growth_watch *watch);

/* Whether the driver has compiled more code for the program since it was loaded. */
bool growth_has_happened(const struct growth_watch *watch);

/* Makes the entry pending again, unless it has failed or gone. Returns whether it did. */
bool growth_write_recipe(const struct growth_watch *watch, const struct store *store,
                         const struct digest *key, struct error *error);

#endif
