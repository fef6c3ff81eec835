/* The finisher's three levels: draining a folder, one recipe's task, and one step of a task. Only
 * a step loads a driver, and it has a process to itself, so a crash costs nothing else. */
#ifndef FINISHER_FINISHER_H
#define FINISHER_FINISHER_H

#include "compile/finish/launcher.h"

/* Becomes the folder's background finisher, unless there is one. Returns an exit status, at once
 * in the calling process and later in a detached child. */
int drain_in_background(const struct store *store);

/* The same for the uploader of the settings' team (uploader.c). */
int uploader_in_background(const struct store *store, const struct settings *settings);

/* Carries out one recipe, if it is still there, and removes it. Waits `patience` seconds
 * for another finisher that is at it. Returns an exit status. */
int task_run(const struct store *store, const struct digest *key, double patience);

/* Repeats a build of the history for today's driver, in this process, and has it finished. */
enum warming warm_run(const struct store *store, struct settings settings,
                      const struct digest *key);

/* A task and its steps talk through these files in a scratch folder. */
#define SCRATCH_RECIPE "recipe"
#define SCRATCH_ENTRY "entry"         /* what the cache holds now, if anything */
#define SCRATCH_CANDIDATE "candidate" /* what it is to hold */
#define SCRATCH_COMPLAINT "complaint" /* why a step failed */

/* A step's exit status. Any other is a crash. */
enum step_result {
    STEP_DONE = 0,
    STEP_FAILED = 10,
    STEP_POINTLESS = 11, /* the entry is as good already */
    STEP_OUTDATED = FINISHER_OUTDATED,
    STEP_PROVEN = 14, /* an export that has made its own trial */
    STEP_PUT_OFF = 13 /* the surroundings are at fault, such as a device that is busy or absent */
};

/* `name` is "export", "export-plainly" (no machine code, and none of the driver's earlier work) or
 * "trial". */
enum step_result step_run(const char *name, const char *scratch);

#endif
