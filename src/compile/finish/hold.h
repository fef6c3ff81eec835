/* Holding a recipe back while its program may still launch kernels.
 *
 * Some drivers compile a kernel at its first launch, so a binary that is exported earlier lacks
 * that code. A hold is a shared lock on the key, which makes the background finisher wait for a few
 * seconds at most. Not thread-safe: handoff.c calls these with its mutex held. */
#ifndef COMPILE_FINISH_HOLD_H
#define COMPILE_FINISH_HOLD_H

#include "cache/store/store.h"

/* The folder's lock file. All of a process's holds share one descriptor for it, however many
 * programs there are. */
struct hold_file;

/* Returns NULL if the key cannot be held. */
struct hold_file *hold_take(const struct store *store, const struct digest *key);

/* `file` may be NULL. */
void hold_release(struct hold_file *file, const struct digest *key);

#endif
