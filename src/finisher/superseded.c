/* Forgetting the failures of builds that a later version of their program has replaced. */
#include "finisher/finisher.h"

#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/store/entry_state.h"
#include "compile/finish/history.h"

static bool shares(struct bytes a, struct bytes b, enum manifest_tag tag)
{
    return bytes_equal(fields_find(a, tag), fields_find(b, tag));
}

/* A key that has missed more than once is still in use, so its failure stays. */
static bool is_superseded(const struct history_item *failed, const struct history_item *finished)
{
    return bytes_are(failed->recipe.reason, HISTORY_NO_ENTRY) &&
           failed->recipe.time < finished->recipe.time &&
           bytes_equal(failed->recipe.request, finished->recipe.request) &&
           bytes_equal(failed->recipe.working_folder, finished->recipe.working_folder) &&
           shares(failed->draft.manifest, finished->draft.manifest, MANIFEST_DEVICE) &&
           shares(failed->draft.manifest, finished->draft.manifest, MANIFEST_SALT);
}

void superseded_forget(const struct store *store, const struct digest *key)
{
    store_items failures = {0};
    struct history_item finished = {0};
    store_list_own(store, AREA_FAILURES, &failures);
    bool is_known = failures.count && history_read(store, key, &finished);
    for (size_t i = 0; is_known && i < failures.count; i++) {
        const struct digest *other = &failures.items[i].key;
        struct history_item failed = {0};
        if (entry_state(store, other) == ENTRY_POSTPONED && history_read(store, other, &failed) &&
            is_superseded(&failed, &finished))
            entry_forget_failure(store, other);
        buffer_free(&failed.file);
    }
    buffer_free(&finished.file);
    ARRAY_FREE(&failures);
}
