/* An entry's life. Code that needs to know how far a key has got asks entry_state(), and does not
 * look at the recipe, the failure record or the compile lock itself.
 *
 *   absent --> being built --> pending --> finished
 *                                 |
 *                                 +------> failed, or postponed
 *
 * A finished entry is pending again if a hit finds that it lacks a trial load or machine code. A
 * failure is forgotten after a day. Eviction and clearing make any entry absent.
 * docs/architecture.md has every transition.
 *
 * The state is read from the folder, and other processes may change it at any moment. */
#ifndef CACHE_STORE_ENTRY_STATE_H
#define CACHE_STORE_ENTRY_STATE_H

#include "cache/store/store.h"

/* Where several describe a key, the last one is its state. So a pending or failed key may also have
 * an entry file that is good enough for a hit; store_has() tells. */
enum entry_state {
    ENTRY_ABSENT,
    ENTRY_FINISHED,    /* there is an entry file, and no work on it is scheduled */
    ENTRY_POSTPONED,   /* the last attempt to finish it failed, and its next build tries again */
    ENTRY_BEING_BUILT, /* a build, which may be the caller's, has the key's compile lock */
    ENTRY_FAILED,      /* the finisher gave up on it within the last day */
    ENTRY_PENDING      /* a recipe waits for the finisher, or is being carried out */
};

/* A build for several devices locks only its first key, which is `lock_key`. */
enum entry_state entry_state_in_build(const struct store *store, const struct digest *key,
                                      const struct digest *lock_key);

static inline enum entry_state entry_state(const struct store *store, const struct digest *key)
{
    return entry_state_in_build(store, key, key);
}

/* Seconds for which a key has been pending; negative if it is not. */
double entry_pending_seconds(const struct store *store, const struct digest *key);

/* Appends the recipes of this user's pending entries, oldest first. */
void entry_list_pending(const struct store *store, store_items *recipes);

/* Why the finisher's last attempt at a key did not succeed. */
enum entry_failure {
    FAILURE_LASTING,   /* the build is at fault, so the entry is failed */
    FAILURE_TEMPORARY, /* the machine is, as with a busy device; a later build tries again */
    /* The attempt was cheap or is out of date, as when a header has changed. The next build tries
     * again at once. There may never be one, so this counts for an hour only. */
    FAILURE_PASSING
};

/* Returns false if the record cannot be written. */
bool entry_record_failure(const struct store *store, const struct digest *key,
                          enum entry_failure kind, const char *reason);
void entry_forget_failure(const struct store *store, const struct digest *key);

/* Appends the reason for the last failure of any kind. Returns false if none is recorded. */
bool entry_failure_reason(const struct store *store, const struct digest *key,
                          struct buffer *reason);

/* Whether an attempt failed so recently that another is worth making only for a caller who waits
 * for it. */
bool entry_is_backing_off(const struct store *store, const struct digest *key);

#endif
