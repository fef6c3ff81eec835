/* The work on an entry that is left when its build returns.
 *
 * A handoff stays with its program for as long as that may launch kernels, and is completed when
 * the program is released or the process exits. It is for one of three things: an entry that is
 * pending, one that may grow (growth.h), or one that is being uploaded (uploads.h). Nothing here
 * can fail a build, and nothing calls OpenCL, which may be gone at exit. Thread-safe. */
#ifndef COMPILE_FINISH_HANDOFF_H
#define COMPILE_FINISH_HANDOFF_H

#include "cache/format/entry.h"
#include "cache/store/store.h"
#include "compile/key/plan.h"

/* Each program has a list of these. NULL is the empty list. */
struct handoff;

/* Makes a missing or unfinished entry pending, and starts the finisher. `draft` is the entry as far
 * as it is known. */
void handoff_add_pending(struct handoff **list, const struct plan *plan, const struct store *store,
                         const struct entry *draft);

/* For a hit: has the entry finished again if launches make the driver add code to `binary`. */
void handoff_add_growth_watch(struct handoff **list, const struct plan *plan,
                              const struct digest *key, struct bytes binary);

/* For a hit: has the entry uploaded if there is a remote store that may lack it. */
void handoff_add_upload(struct handoff **list, const struct settings *settings,
                        const struct store *store, const struct digest *key);

enum handoff_urgency {
    HANDOFF_AS_SET, /* wait for the finisher and the uploader only if the settings say so */
    HANDOFF_NOW     /* wait for them in any case */
};

/* Call this when the program's launches are over. Empties the list. `log` may be NULL. */
void handoff_complete(struct handoff **list, enum handoff_urgency urgency, const struct log *log);

/* Completes every handoff of the process, but leaves the lists for their owners to empty. It runs
 * at exit. */
void handoff_complete_all(void);

/* For a caller that runs handoff_complete_all() itself. Call it before the first build. */
void handoff_avoid_atexit(void);

/* Finishes a key now if it is pending, even if another process made it so. */
void handoff_finish_pending(const struct settings *settings, const struct digest *key);

#endif
