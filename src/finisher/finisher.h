/* kiln-finisher does the part of storing a build that a program should not wait for, or that could
 * crash it. It takes an entry from pending to finished or failed (cache/store/entry_state.h), on
 * four levels:
 *
 *   drain.c   goes through a folder's recipes, in the background
 *   task.c    carries out one recipe, as steps in a work folder
 *   worker.c  keeps the processes that run the steps
 *   step.c    exports a binary, makes machine code, or makes a trial load
 *
 * Only a worker loads a driver, so a crash costs one step. The same program is also the uploader
 * (uploader.c), and repeats recorded builds (warm.c). */
#ifndef FINISHER_FINISHER_H
#define FINISHER_FINISHER_H

#include "compile/finish/launcher.h"

/* Becomes the folder's background finisher, unless there is one. Returns an exit status, at once
 * in the calling process and later in a detached child. */
int drain_in_background(const struct store *store);

/* The same for the uploader of the settings' remote store (uploader.c). */
int uploader_in_background(const struct store *store, const struct settings *settings);

/* Called when `key` is finished. An earlier build of the same program, whose header was edited
 * before the finisher got to it, then no longer counts as failed. */
void superseded_forget(const struct store *store, const struct digest *key);

/* Repeats a build of the history for today's driver, in this process, and has it finished. */
enum warming warm_run(const struct store *store, struct settings settings,
                      const struct digest *key);

#endif
