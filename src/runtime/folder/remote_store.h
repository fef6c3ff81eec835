/* What the public API asks of the remote store outside a build. */
#ifndef RUNTIME_FOLDER_REMOTE_STORE_H
#define RUNTIME_FOLDER_REMOTE_STORE_H

#include "runtime/folder/folder.h"

/* Whether the remote store has an authentic entry for the key. */
bool remote_store_has_entry(const struct settings *settings, const struct digest *key,
                            struct error *error);

/* As kiln_team_pull(). */
cl_int remote_store_pull(const struct settings *settings, const struct digest *key,
                         struct error *error);

/* Fills in the remote_... fields of `stats`, without connecting. */
void remote_store_describe(const struct folder *folder, kiln_cache_stats *stats);

#endif
