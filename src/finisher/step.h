/* The finisher's work with a driver. A task and its steps talk through files in a work folder.
 */
#ifndef FINISHER_STEP_H
#define FINISHER_STEP_H

#include "compile/finish/launcher.h"

#define WORK_RECIPE "recipe"
#define WORK_BINARY "binary"
#define WORK_CODE_FOLDER "code-folder" /* where the driver puts the code of its launches */
#define WORK_MACHINE_CODE "machine-code"
#define WORK_CANDIDATE "candidate" /* the entry that is to be published */
#define WORK_REASON "reason"       /* why a step failed */

enum step_kind {
    STEP_EXPORT,         /* builds again on the program's driver cache, and writes the binary */
    STEP_EXPORT_PLAINLY, /* the same on an empty one */
    STEP_MACHINE_CODE,   /* writes the binary's machine code, after a trial load of that */
    STEP_TRIAL,          /* loads the candidate on an empty driver cache */
    STEP_KIND_COUNT
};

enum step_result {
    STEP_DONE = 0,
    STEP_FAILED = 10,
    STEP_NOT_NEEDED = 11, /* the entry is as good already */
    STEP_OUTDATED = FINISHER_OUTDATED,
    STEP_POSTPONED = 13 /* the machine is at fault, such as a device that is busy or absent */
};

/* The first step of a process loads the recipe's driver and opens its device. Later ones must be of
 * the same kind, and for the same driver, variables and device. */
enum step_result step_run(enum step_kind kind, const char *work);

#endif
