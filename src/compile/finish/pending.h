/* Making an entry pending, and having the finisher take it from there. Nothing here calls OpenCL.
 */
#ifndef COMPILE_FINISH_PENDING_H
#define COMPILE_FINISH_PENDING_H

#include "cache/format/entry.h"
#include "cache/store/store.h"
#include "compile/key/plan.h"

/* Makes an entry pending. `draft` is the entry as far as it is known, with at least its manifest.
 */
cl_int pending_write_recipe(const struct store *store, struct entry draft, const struct plan *plan,
                            struct error *error);

/* Starts the background finisher, if the settings allow that and the key has not just failed. */
void pending_finish_in_background(const struct settings *settings, const struct store *store,
                                  const struct digest *key, struct error *error);

/* Waits while the key is pending and the background finisher is at work, but not past `deadline`,
 * which is a time of clock_now(). A failure to finish it is recorded in the folder, and no error.
 */
void pending_await(const struct settings *settings, const struct store *store,
                   const struct digest *key, double deadline, struct error *error);

/* Has a finisher work on this key alone, and waits for it. If that fails, `error` has its reason.
 */
void pending_finish_now(const struct settings *settings, const struct store *store,
                        const struct digest *key, struct error *error);

/* Waits until this user has no pending entry, and the background finisher has gone or only waits
 * for a running program. */
cl_int pending_finish_all(const struct settings *settings, const struct store *store,
                          struct error *error);

#endif
