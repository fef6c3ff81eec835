/* Starting the finisher. It gets none of the application's descriptors or signal settings, and no
 * child is left for the application's wait(). */
#ifndef COMPILE_LAUNCHER_H
#define COMPILE_LAUNCHER_H

#include "cache/store.h"

/* The exit status of a finisher whose recipe's headers have changed or gone. */
#define FINISHER_OUTDATED 12

/* Begins a failure's file if the surroundings were at fault, and not the build. */
#define FAILURE_IS_PASSING "for now, "

/* Starts the folder's background finisher, unless it is running. */
cl_int launcher_start(const struct store *store, const struct settings *settings,
                      struct error *error);

/* Has one recipe finished now, at normal priority, and waits for that. */
cl_int launcher_finish(const struct settings *settings, const struct digest *key,
                       struct error *error);

/* Waits until this user has no recipe left and the finisher has gone. */
cl_int launcher_drain(const struct store *store, const struct settings *settings,
                      struct error *error);

#endif
