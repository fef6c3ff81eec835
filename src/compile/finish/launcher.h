/* Starting the finisher, the program that does the slow part of storing a build. It gets none of
 * the application's descriptors or signal settings, and no child is left for the application's
 * wait().
 *
 * Unless the settings name one, it is kiln/kiln-finisher beside the shared library that holds this
 * code, or kiln-finisher beside the program that does. No other place is searched. */
#ifndef COMPILE_FINISH_LAUNCHER_H
#define COMPILE_FINISH_LAUNCHER_H

#include "cache/store/store.h"

/* The exit status of a finisher whose recipe's headers or compiler have changed. */
#define FINISHER_OUTDATED 12

/* Starts the folder's background finisher, unless it is running. */
cl_int launcher_start(const struct store *store, const struct settings *settings,
                      struct error *error);

/* Starts the finisher's program as the uploader for the settings' remote store. */
cl_int launcher_start_uploader(const struct settings *settings, struct error *error);

/* Has one recipe finished now, at normal priority, and waits for that. */
cl_int launcher_finish(const struct settings *settings, const struct digest *key,
                       struct error *error);

/* The exit status of a finisher that is asked to warm. */
enum warming {
    WARMING_BUILT = 0,
    WARMING_NOT_NEEDED = 20,
    WARMING_NO_DEVICE = 21,
    WARMING_DOES_NOT_BUILD = 22,
    WARMING_NOT_STORED = 23,
    WARMING_DRIVER_REFUSED = 24
};

/* Has a build of the history repeated for today's driver, and waits for that. Returns its enum
 * warming, or another number if the process crashed or could not be started. */
int launcher_warm(const struct settings *settings, const struct digest *key, struct error *error);

#endif
