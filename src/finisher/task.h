/* Carrying out recipes, one at a time. */
#ifndef FINISHER_TASK_H
#define FINISHER_TASK_H

#include "compile/finish/growth.h"

/* Call these before a process's first task, and after its last. */
void task_begin_all(const struct store *store);
void task_end_all(void);

/* Carries out one recipe, if it is still there, and removes it. Waits `lock_wait` seconds for
 * another finisher that has the same recipe. If launches can add to the entry, this fills `growth`,
 * which starts as all zeros. The store gets the recipe's size limit. Returns an exit status. */
int task_run(struct store *store, const struct digest *key, double lock_wait,
             struct growth *growth);

#endif
