/* The work on an entry that is left when its build returns.
 *
 * The entry may be pending, may be on its way to the remote store (uploads.h), and may gain the
 * code of launches (growth.h). A handoff belongs to its program until that is released, and then to
 * the process, which waits for the work before it ends: in a container, the finisher ends with it.
 * Nothing here can fail a build, and nothing calls OpenCL, which may be gone at exit. Thread-safe.
 */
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

/* For an entry that needs no finisher. `binary` is the one that a hit loaded, and is empty if the
 * entry is new. */
void handoff_add_finished(struct handoff **list, const struct plan *plan, const struct store *store,
                          const struct digest *key, struct bytes binary);

enum handoff_urgency {
    HANDOFF_AS_SET, /* wait for the finisher and the uploader now only if the settings say so */
    HANDOFF_NOW     /* wait for them now in any case */
};

/* Call this when the program is released. Empties the list. `log` may be NULL. */
void handoff_release(struct handoff **list, enum handoff_urgency urgency, const struct log *log);

/* Waits for the work of the released programs whose entries are in that cache folder. */
void handoff_await_released(const struct settings *settings);

/* Waits for all the work of the process, but leaves the lists for their owners to empty. It runs at
 * exit. */
void handoff_await_all(void);

/* For a caller that runs handoff_await_all() itself. Call it before the first build. */
void handoff_avoid_atexit(void);

/* Does the same for keys that need not be this process's. */
void handoff_await_keys(const struct settings *settings, const struct digest *keys, size_t count,
                        enum handoff_urgency urgency);

#endif
