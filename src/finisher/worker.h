/* The processes that run the finisher's steps.
 *
 * Starting a driver takes far longer than a step, so a worker stays for the next recipe that has
 * the same driver and device. One whose step did not succeed is never used again. */
#ifndef FINISHER_WORKER_H
#define FINISHER_WORKER_H

#include "cache/format/recipe.h"
#include "cache/store/work_folder.h"
#include "finisher/step.h"

/* Has a worker run a step on what is in the work folder, whose path must always be the same.
 * Appends the cause of a failure to `reason`. */
enum step_result worker_run(enum step_kind kind, const struct recipe *recipe,
                            const struct work_folder *work, struct buffer *reason);

/* Ends all workers, which fails a step that is running. Safe in a signal handler. */
void worker_kill_all(void);

/* The same, and waits until they have gone. */
void worker_stop_all(void);

/* A worker's main function. `kind` is the digit of an enum step_kind. */
_Noreturn void worker_serve(const char *kind, const char *work);

#endif
