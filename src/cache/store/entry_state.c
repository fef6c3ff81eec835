/* Reading an entry's state from the folder, and recording the finisher's failures. */
#include "cache/store/entry_state.h"

#include "cache/store/lock.h"
#include "cache/store/space.h"

#include <string.h>

/* Seconds. */
#define FAILURE_LIFETIME (24 * 3600)
#define PASSING_LIFETIME 3600
#define BACKOFF 600

/* The record of a temporary failure starts with these words. They are stored, and users see them.
 */
#define TEMPORARY_PREFIX "for now, "

/* That of a passing failure ends with these as well. */
#define PASSING_SUFFIX "; the next build tries again"

/* Returns the age of a key's failure in seconds, or a negative number if none counts any more. */
static double read_failure(const struct store *store, const struct digest *key,
                           enum entry_failure *kind)
{
    struct buffer reason = {0};
    double age = store_age(store, AREA_FAILURES, key);
    if (age < 0 || !entry_failure_reason(store, key, &reason))
        age = -1;
    struct bytes text = buffer_bytes(&reason);
    size_t suffix = strlen(PASSING_SUFFIX);
    if (!bytes_start_with(text, TEMPORARY_PREFIX))
        *kind = FAILURE_LASTING;
    else if (text.size > suffix && bytes_are(bytes_after(text, text.size - suffix), PASSING_SUFFIX))
        *kind = FAILURE_PASSING;
    else
        *kind = FAILURE_TEMPORARY;
    buffer_free(&reason);
    return age < (*kind == FAILURE_PASSING ? PASSING_LIFETIME : FAILURE_LIFETIME) ? age : -1;
}

/* A build writes the recipe before it unlocks, and the finisher writes the entry or the failure
 * before it removes the recipe. Looking in the same order means that a key which moves on meanwhile
 * is never taken for an absent one. */
enum entry_state entry_state_in_build(const struct store *store, const struct digest *key,
                                      const struct digest *lock_key)
{
    bool is_locked = lock_is_held(store, LOCK_COMPILE, lock_key);
    if (store_has(store, AREA_RECIPES, key))
        return ENTRY_PENDING;
    enum entry_failure kind;
    bool has_failed = read_failure(store, key, &kind) >= 0;
    if (has_failed && kind == FAILURE_LASTING)
        return ENTRY_FAILED;
    if (is_locked)
        return ENTRY_BEING_BUILT;
    if (has_failed)
        return ENTRY_POSTPONED;
    return store_has(store, AREA_ENTRIES, key) ? ENTRY_FINISHED : ENTRY_ABSENT;
}

double entry_pending_seconds(const struct store *store, const struct digest *key)
{
    return store_age(store, AREA_RECIPES, key);
}

void entry_list_pending(const struct store *store, store_items *recipes)
{
    store_list_own(store, AREA_RECIPES, recipes);
}

bool entry_record_failure(const struct store *store, const struct digest *key,
                          enum entry_failure kind, const char *reason)
{
    struct error ignored = {0};
    struct buffer text = {0};
    buffer_format(&text, "%s%s%s", kind == FAILURE_LASTING ? "" : TEMPORARY_PREFIX, reason,
                  kind == FAILURE_PASSING ? PASSING_SUFFIX : "");
    bool is_written = !space_put(store, AREA_FAILURES, key, buffer_bytes(&text), &ignored);
    buffer_free(&text);
    error_clear(&ignored);
    return is_written;
}

void entry_forget_failure(const struct store *store, const struct digest *key)
{
    space_remove(store, AREA_FAILURES, key);
}

bool entry_failure_reason(const struct store *store, const struct digest *key,
                          struct buffer *reason)
{
    return !store_read(store, AREA_FAILURES, key, reason);
}

bool entry_is_backing_off(const struct store *store, const struct digest *key)
{
    enum entry_failure kind;
    double age = read_failure(store, key, &kind);
    return age >= 0 && age < BACKOFF && kind != FAILURE_PASSING;
}
