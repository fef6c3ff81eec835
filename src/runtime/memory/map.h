/* The mappings that a kiln has made and not yet ended. */
#ifndef RUNTIME_MEMORY_MAP_H
#define RUNTIME_MEMORY_MAP_H

#include "runtime/state.h"

/* Pinned memory that stays mapped until the kiln closes; or NULL, which is no failure. */
void *map_pinned(kiln *k, const char *operation, cl_command_queue queue, size_t size);

/* Whether `host` points into one of the kiln's mappings. */
bool map_contains(const kiln *k, const void *host);

#endif
