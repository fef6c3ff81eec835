/* Shared locks by which a running program tells other processes that more is to come.
 *
 * While a process has a hold on a folder, the finisher expects more of its builds, and stays for a
 * few seconds. While it also holds a key, that program may still launch kernels and so gain code,
 * and the uploader and other builds give it a moment. Not thread-safe: handoff.c calls these with
 * its mutex held. */
#ifndef COMPILE_FINISH_HOLD_H
#define COMPILE_FINISH_HOLD_H

#include "cache/store/store.h"

/* The folder's lock file. All of a process's holds share one descriptor for it, however many
 * programs there are. */
struct hold_file;

/* Returns NULL if the folder cannot be held. The other functions accept that. */
struct hold_file *hold_take(const struct store *store);
void hold_release(struct hold_file *file);

void hold_take_key(const struct hold_file *file, const struct digest *key);
void hold_release_key(const struct hold_file *file, const struct digest *key);

#endif
