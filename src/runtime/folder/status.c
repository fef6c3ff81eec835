/* A build's state, failure and label, as users see them. */
#include "runtime/folder/status.h"

#include "cache/format/fields.h"
#include "cache/store/entry_state.h"
#include "compile/native/signature.h"

#include <stdlib.h>
#include <string.h>

/* A label names this many kernels, and counts the rest. */
#define MOST_NAMED 3

kiln_entry_state status_of(const struct store *store, const struct digest *key,
                           const struct entry *stored, struct buffer *failure)
{
    enum entry_state state = entry_state(store, key);
    bool has_failed = state == ENTRY_FAILED || state == ENTRY_POSTPONED;
    /* A proven entry gives hits, even if a later attempt to add code to it failed. */
    bool is_proven = stored && (stored->flags & ENTRY_PROVEN);
    if (!is_proven && (has_failed || state == ENTRY_PENDING))
        entry_failure_reason(store, key, failure);
    if (state == ENTRY_PENDING)
        return KILN_ENTRY_PENDING;
    if (is_proven)
        return KILN_ENTRY_FINISHED;
    if (has_failed)
        return KILN_ENTRY_FAILED;
    return stored ? KILN_ENTRY_UNPROVEN : KILN_ENTRY_ABSENT;
}

kiln_entry_state status_read(const struct store *store, const struct digest *key,
                             struct buffer *failure)
{
    struct buffer file = {0};
    struct entry entry;
    bool is_sound = !store_read(store, AREA_ENTRIES, key, &file) &&
                    !entry_decode(buffer_bytes(&file), key, &entry);
    kiln_entry_state state = status_of(store, key, is_sound ? &entry : NULL, failure);
    buffer_free(&file);
    return state;
}

static int compare_key_then_area(const void *first, const void *second)
{
    const struct store_item *a = first, *b = second;
    int order = memcmp(&a->key, &b->key, sizeof a->key);
    return order ? order : (a->area > b->area) - (a->area < b->area);
}

/* The areas are listed in the order in which a key moves through them, so none is overlooked. */
void status_list_keys(const struct store *store, bool with_entries, store_items *items)
{
    store_list(store, AREA_RECIPES, items);
    store_list(store, AREA_FAILURES, items);
    if (with_entries)
        store_list(store, AREA_ENTRIES, items);
    if (items->count)
        qsort(items->items, items->count, sizeof *items->items, compare_key_then_area);
    size_t kept = 0;
    for (size_t i = 0; i < items->count; i++)
        if (!kept || !digest_equal(&items->items[i].key, &items->items[kept - 1].key))
            items->items[kept++] = items->items[i];
    items->count = kept;
    store_sort_oldest_first(items);
}

static bool is_placeholder(struct bytes name)
{
    return !name.size || (name.data[0] == '<' && name.data[name.size - 1] == '>');
}

void status_add_label(struct buffer *label, const struct entry *entry)
{
    size_t count = 0;
    struct bytes rest = is_placeholder(entry->name) ? entry->signatures : bytes_of("");
    for (struct bytes kernel; fields_next_tagged(&rest, SIGNATURE_KERNEL, &kernel); count++)
        if (count < MOST_NAMED)
            buffer_format(label, "%s%s", count ? ", " : "",
                          signature_text(kernel, CL_KERNEL_FUNCTION_NAME));
    if (count > MOST_NAMED)
        buffer_format(label, " and %zu more", count - MOST_NAMED);
    if (count == 0)
        buffer_add(label, entry->name);
}
