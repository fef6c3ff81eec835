/* Starting the finisher. It gets none of the application's descriptors or signal settings, and no
 * child is left for the application's wait(). */
#ifndef COMPILE_LAUNCHER_H
#define COMPILE_LAUNCHER_H

#include "cache/store.h"

/* The exit status of a finisher that cannot see the recipe's device. */
#define FINISHER_NO_DEVICE 12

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
