/* Opens and closes the cache folder for the kiln_cache_... functions. */
#include "runtime/folder/folder.h"

#include "base/sized.h"

bool folder_may_change(const struct folder *folder)
{
    return settings_allow_writing(&folder->settings);
}

cl_int folder_open(struct folder *folder, const kiln_options *options, enum folder_intent intent)
{
    folder->store = (struct store){.folder = -1, .path = ""};
    folder->error = (struct error){0};
    if (settings_resolve(&folder->settings, options, &folder->error))
        return folder->error.code;
    if (intent == FOLDER_CHANGE && !folder_may_change(folder))
        return error_set(&folder->error, KILN_CACHE_ERROR, "KILN_CACHE forbids changing the cache");
    if (store_open(&folder->store, &folder->settings, STORE_AS_FOUND, &folder->error))
        return folder->error.code;
    return store_check_readable(&folder->store, &folder->error);
}

cl_int folder_close(struct folder *folder, const char *operation)
{
    store_close(&folder->store);
    return state_report(NULL, operation, &folder->error);
}

void folder_give_tally(kiln_cache_tally *given, kiln_cache_tally own)
{
    if (given)
        sized_write(given, &own, sizeof own, SIZE_THROUGH(kiln_cache_tally, skipped));
}
