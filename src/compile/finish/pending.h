/* Making an entry pending, and having the finisher take it from there. Nothing here calls OpenCL.
 */
#ifndef COMPILE_FINISH_PENDING_H
#define COMPILE_FINISH_PENDING_H

#include "cache/format/entry.h"
#include "cache/store/store.h"
#include "compile/key/plan.h"

/* What a recipe needs from a plan, copied so that it can outlive the plan. */
struct recipe_inputs {
    struct buffer request;     /* encoded */
    struct buffer environment; /* the drivers' variables */

    /* The driver's paths are found from these only when a recipe is written, which a hit seldom
     * does. */
    const struct driver *driver;
    uintptr_t driver_function;
};

struct recipe_inputs recipe_inputs_of(const struct plan *plan);
void recipe_inputs_free(struct recipe_inputs *inputs);

/* Makes an entry pending. `draft` is the entry as far as it is known, with at least its manifest.
 * `wanted` is the flags that it must have when it is finished. */
cl_int pending_write_recipe(const struct store *store, struct entry draft,
                            const struct recipe_inputs *inputs, uint64_t wanted,
                            struct error *error);

/* Starts the background finisher, if the settings allow that and the key has not just failed. */
void pending_finish_in_background(const struct settings *settings, const struct store *store,
                                  const struct digest *key, struct error *error);

/* Has a finisher work on this key alone, and waits for it. If that fails, `error` has its reason.
 */
void pending_finish_now(const struct settings *settings, const struct store *store,
                        const struct digest *key, struct error *error);

/* Waits until this user has no pending entry and the background finisher has gone. */
cl_int pending_finish_all(const struct settings *settings, const struct store *store,
                          struct error *error);

#endif
