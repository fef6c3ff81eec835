/* Noticing that this process was forked from one that had started a driver. It then lacks the
 * driver's threads and may have inherited locks that nobody will release, so a call could hang. */
#ifndef RUNTIME_FORK_H
#define RUNTIME_FORK_H

#include "base/error.h"

/* Changes only inside fork(), while the child has one thread. Hidden, so a launch reads it with
 * one instruction. */
extern __attribute__((visibility("hidden"))) bool fork_has_lost_drivers;

/* Says that a driver has been started. */
void fork_note_driver(void);

/* Fails with CL_INVALID_OPERATION in such a child. */
cl_int fork_check(struct error *error);

#endif
