/* Adding and removing the cache's files within its size limit. */
#ifndef CACHE_SPACE_H
#define CACHE_SPACE_H

#include "cache/store.h"

/* Writes a file, after evicting the least recently used ones if it would not fit. */
cl_int space_put(const struct store *store, enum area area, const struct digest *key,
                 struct bytes contents, struct error *error);

void space_remove(const struct store *store, enum area area, const struct digest *key);

#endif
