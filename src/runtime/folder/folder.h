/* Opens and closes the cache folder for the kiln_cache_... functions, which work without a kiln. */
#ifndef RUNTIME_FOLDER_FOLDER_H
#define RUNTIME_FOLDER_FOLDER_H

#include "cache/store/store.h"
#include "runtime/state.h"

struct folder {
    struct settings settings;
    struct store store;
    struct error error;
};

enum folder_intent {
    FOLDER_READ,
    FOLDER_CHANGE /* which the settings may forbid */
};

/* A folder that does not exist is empty, and is not created. Close it whatever the result. */
cl_int folder_open(struct folder *folder, const kiln_options *options, enum folder_intent intent);

/* Reports the error to the thread, and returns its code. */
cl_int folder_close(struct folder *folder, const char *operation);

bool folder_may_change(const struct folder *folder);

/* Copies the counts to the caller's struct, which may be NULL. */
void folder_give_tally(kiln_cache_tally *given, kiln_cache_tally own);

#endif
