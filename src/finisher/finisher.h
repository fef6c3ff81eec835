/* kiln-finisher does the slow part of storing a build, outside the program that made it. It takes
 * an entry from pending to finished or failed (cache/store/entry_state.h), on three levels:
 *
 *   drain.c   goes through a folder's recipes, in the background
 *   task.c    carries out one recipe, by running steps in a scratch folder
 *   step.c    exports a binary, or makes a trial load of one
 *
 * Only a step loads a driver, and each has a process to itself, so a crash costs nothing else. The
 * same program is also the uploader (uploader.c), and repeats recorded builds (warm.c). */
#ifndef FINISHER_FINISHER_H
#define FINISHER_FINISHER_H

#include "compile/finish/launcher.h"

/* Becomes the folder's background finisher, unless there is one. Returns an exit status, at once
 * in the calling process and later in a detached child. */
int drain_in_background(const struct store *store);

/* The same for the uploader of the settings' remote store (uploader.c). */
int uploader_in_background(const struct store *store, const struct settings *settings);

/* Carries out one recipe, if it is still there, and removes it. Waits `lock_wait` seconds
 * for another finisher that has the same recipe. Returns an exit status. */
int task_run(const struct store *store, const struct digest *key, double lock_wait);

/* Called when `key` is finished. An earlier build of the same program, whose header was edited
 * before the finisher got to it, then no longer counts as failed. */
void superseded_forget(const struct store *store, const struct digest *key);

/* Repeats a build of the history for today's driver, in this process, and has it finished. */
enum warming warm_run(const struct store *store, struct settings settings,
                      const struct digest *key);

/* A task and its steps talk through these files in a scratch folder. */
#define SCRATCH_RECIPE "recipe"
#define SCRATCH_ENTRY "entry"         /* what the cache holds now, if anything */
#define SCRATCH_CANDIDATE "candidate" /* what it is to hold */
#define SCRATCH_REASON "reason"       /* why a step failed */

/* A step's exit status. Any other is a crash. */
enum step_result {
    STEP_DONE = 0,
    STEP_FAILED = 10,
    STEP_NOT_NEEDED = 11, /* the entry is as good already */
    STEP_OUTDATED = FINISHER_OUTDATED,
    STEP_PROVEN = 14,   /* an export that has made its own trial */
    STEP_POSTPONED = 13 /* the machine is at fault, such as a device that is busy or absent */
};

/* `name` is "export", "export-plainly" (no machine code, and none of the driver's earlier work) or
 * "trial". */
enum step_result step_run(const char *name, const char *scratch);

#endif
