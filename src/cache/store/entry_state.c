/* Reading an entry's state from the folder, and recording the finisher's failures. */
#include "cache/store/entry_state.h"

#include "cache/store/lock.h"
#include "cache/store/space.h"

/* Seconds. */
#define FAILURE_LIFETIME (24 * 3600)
#define BACKOFF 600

/* The record of a temporary failure starts with these words. They are stored, and users see them.
 */
#define TEMPORARY_PREFIX "for now, "

static bool has_failure_within(const struct store *store, const struct digest *key, double seconds)
{
    double age = store_age(store, AREA_FAILURES, key);
    return age >= 0 && age < seconds;
}

static bool has_lasting_failure(const struct store *store, const struct digest *key)
{
    struct buffer reason = {0};
    bool has = has_failure_within(store, key, FAILURE_LIFETIME) &&
               entry_failure_reason(store, key, &reason) &&
               !bytes_start_with(buffer_bytes(&reason), TEMPORARY_PREFIX);
    buffer_free(&reason);
    return has;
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
    if (has_lasting_failure(store, key))
        return ENTRY_FAILED;
    if (is_locked)
        return ENTRY_BEING_BUILT;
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

void entry_record_failure(const struct store *store, const struct digest *key,
                          enum entry_failure kind, const char *reason)
{
    struct error ignored = {0};
    struct buffer text = {0};
    buffer_format(&text, "%s%s", kind == FAILURE_TEMPORARY ? TEMPORARY_PREFIX : "", reason);
    space_put(store, AREA_FAILURES, key, buffer_bytes(&text), &ignored);
    buffer_free(&text);
    error_clear(&ignored);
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
    return has_failure_within(store, key, BACKOFF);
}
