/* Leaving the slow part of a build to the finisher, at the right moment.
 *
 * A handoff goes with a program for as long as that may still launch kernels. Until it is settled,
 * or the process ends, the background finisher keeps off the recipe for a few seconds. Nothing
 * here can fail a build, and nothing calls OpenCL, so handoffs are also settled at exit. */
#ifndef COMPILE_FINISH_HANDOFF_H
#define COMPILE_FINISH_HANDOFF_H

#include "cache/format/entry.h"
#include "cache/store/store.h"
#include "compile/key/plan.h"

/* A list, for one program. NULL is the empty one. */
struct handoff;

/* Writes the recipe for an entry that is missing or unfinished. `draft` has the manifest. */
void handoff_leave(struct handoff **list, const struct plan *plan, const struct store *store,
                   const struct entry *draft);

/* For a hit: leaves a recipe later, if launches make the driver add to this binary. */
void handoff_watch(struct handoff **list, const struct plan *plan, const struct digest *key,
                   struct bytes binary);

/* For a hit: sees that the team's store, if there is one, has the entry too. */
void handoff_offer(struct handoff **list, const struct plan *plan, const struct store *store,
                   const struct digest *key);

enum handoff_urgency {
    HANDOFF_AS_SET, /* wait for the finisher only if the settings say so */
    HANDOFF_NOW
};

/* The first launches have happened. Empties the list. `log` may be NULL. */
void handoff_settle(struct handoff **list, enum handoff_urgency urgency, const struct log *log);

/* Settles every handoff of the process, and leaves the lists to their owners. It runs at exit. */
void handoff_settle_all(void);

/* For a caller that runs handoff_settle_all() itself. Call it before the first build. */
void handoff_avoid_atexit(void);

/* Has a key finished now if it has a recipe, whoever left that. */
void handoff_finish_pending(const struct settings *settings, const struct digest *key);

/* Whether the finisher has lately found that a key cannot be stored; if so, appends why. */
bool handoff_has_failed(const struct store *store, const struct digest *key, struct buffer *why);

#endif
