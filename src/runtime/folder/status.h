/* What users are told about a build: its state, why it failed, and what to call it. The counts, the
 * list and the explanations all ask here, so they agree. */
#ifndef RUNTIME_FOLDER_STATUS_H
#define RUNTIME_FOLDER_STATUS_H

#include "cache/format/entry.h"
#include "cache/store/store.h"

#include <kiln/cache.h>

/* `stored` is the key's entry, or NULL if it has no sound one. Appends the reason for any
 * failure. */
kiln_entry_state status_of(const struct store *store, const struct digest *key,
                           const struct entry *stored, struct buffer *failure);

/* The same, for a caller that has not read the entry. */
kiln_entry_state status_read(const struct store *store, const struct digest *key,
                             struct buffer *failure);

/* Fills an empty list with the keys that may be pending or failed, and if asked with those of all
 * entries, oldest first. A key has one item: its entry, or else its recipe, or else its failure. */
void status_list_keys(const struct store *store, bool with_entries, store_items *items);

/* Appends the program's name, or in place of a placeholder like "<python 7>" its kernels, such as
 * "add, scale". */
void status_add_label(struct buffer *label, const struct entry *entry);

#endif
