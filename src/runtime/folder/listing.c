/* kiln_cache_list(), kiln_cache_select() and kiln_cache_verify(), which read and check each entry.
 */
#include "base/ascii.h"
#include "base/file.h"
#include "base/printable.h"
#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/recipe.h"
#include "cache/format/record.h"
#include "cache/format/tuning.h"
#include "cache/store/space.h"
#include "compile/native/signature.h"
#include "runtime/folder/folder.h"
#include "runtime/folder/status.h"

#include <stdlib.h>
#include <unistd.h>

static void add_lines(struct buffer *text, struct bytes fields, uint32_t tag, const char *label)
{
    for (struct bytes value; fields_next_tagged(&fields, tag, &value);)
        if (value.size)
            printable_format(text, "%-10s %.*s\n", label, BYTES_FORMAT(value));
}

static void add_kernel(struct buffer *text, struct bytes kernel)
{
    printable_format(text, "%-10s %s(", "Kernel", signature_text(kernel, CL_KERNEL_FUNCTION_NAME));
    struct bytes parameter;
    for (size_t i = 0; fields_next_tagged(&kernel, SIGNATURE_PARAMETER, &parameter); i++)
        printable_format(text, "%s%s %s", i ? ", " : "",
                         signature_text(parameter, CL_KERNEL_ARG_TYPE_NAME),
                         signature_text(parameter, CL_KERNEL_ARG_NAME));
    buffer_add_text(text, ")\n");
}

static void add_details(struct buffer *text, const struct entry *entry)
{
    add_lines(text, entry->manifest, MANIFEST_PLATFORM, "Platform");
    add_lines(text, entry->manifest, MANIFEST_COMPILER, "Compiler");
    add_lines(text, entry->manifest, MANIFEST_CHIP, "Chip");
    add_lines(text, entry->manifest, MANIFEST_KIND, "Kind");
    add_lines(text, entry->manifest, MANIFEST_OPTION, "Option");
    add_lines(text, entry->manifest, MANIFEST_VARIABLE, "Variable");
    add_lines(text, entry->manifest, MANIFEST_SALT, "Salt");
    struct bytes rest = entry->manifest, one;
    while (fields_next_tagged(&rest, MANIFEST_INCLUDE, &one))
        add_lines(text, one, INCLUDE_NAME, "Include");
    for (rest = entry->signatures; fields_next_tagged(&rest, SIGNATURE_KERNEL, &one);)
        add_kernel(text, one);
    for (rest = entry->log; bytes_split(&rest, '\n', &one);)
        if (one.size)
            printable_format(text, "%-10s %.*s\n", "Log", BYTES_FORMAT(one));
}

static bool expands(struct bytes frame)
{
    struct buffer plain = {0};
    bool good = record_expand(&plain, frame) || plain.failed;
    buffer_free(&plain);
    return good;
}

static const char *examine(struct bytes file, const struct store_item *item, struct entry *entry)
{
    if (item->area == AREA_TUNINGS)
        return tuning_decode(file, &item->key, &(struct tuning_record){0});
    const char *fault = entry_decode(file, &item->key, entry);
    if (!fault &&
        (!expands(entry->binary) || (entry->machine_code.size && !expands(entry->machine_code))))
        fault = "malformed";
    if (fault)
        *entry = (struct entry){0};
    return fault;
}

struct listing_options {
    const char *prefix;
    unsigned states; /* zero for the entry files, whatever their state */
    bool removes_faulty;
    kiln_entry_visitor *visit;
    void *user_data;
};

/* One key of a listing. */
struct listed {
    const struct store_item *item;
    struct buffer file;
    struct entry entry; /* the stored one, or else a draft, or else all zeros */
    bool is_stored;
    const char *fault;
    kiln_entry_state state;
    struct buffer failure;
};

static void present(const struct listed *listed, struct listing_options listing)
{
    const struct entry *entry = &listed->entry;
    struct digest_name key = digest_name(&listed->item->key);
    struct buffer name = {0}, label = {0}, device = {0}, driver = {0}, details = {0};
    buffer_add(&name, entry->name);
    status_add_label(&label, entry);
    buffer_add(&device, fields_find(entry->manifest, MANIFEST_DEVICE));
    buffer_add(&driver, fields_find(entry->manifest, MANIFEST_DRIVER));
    add_details(&details, entry);
    listing.visit(
        &(kiln_cache_entry){.key = key.text,
                            .fault = listed->fault ? listed->fault : "",
                            .name = buffer_text(&name),
                            .device = buffer_text(&device),
                            .driver = buffer_text(&driver),
                            .details = buffer_text(&details),
                            .bytes = listed->is_stored ? listed->file.size : 0,
                            .created = (int64_t)entry->created,
                            .used = (int64_t)listed->item->used,
                            .compile_seconds = (double)entry->compile_microseconds * 1e-6,
                            .is_finished = listed->is_stored && (entry->flags & ENTRY_PROVEN),
                            .has_machine_code = entry->machine_code.size > 0,
                            .label = buffer_text(&label),
                            .failure = buffer_text(&listed->failure),
                            .state = listed->state,
                            .is_own = listed->item->owner == geteuid()},
        listing.user_data);
    buffer_free(&name);
    buffer_free(&label);
    buffer_free(&device);
    buffer_free(&driver);
    buffer_free(&details);
}

static void read_stored(struct folder *folder, enum store_area area, struct listed *listed)
{
    const struct digest *key = &listed->item->key;
    int failure = store_read(&folder->store, area, key, &listed->file);
    listed->is_stored = !failure || store_fault(failure);
    if (listed->is_stored)
        listed->fault = failure
                            ? store_fault(failure)
                            : examine(buffer_bytes(&listed->file), listed->item, &listed->entry);
    else if (failure != ENOENT)
        error_set(&folder->error, KILN_CACHE_ERROR, "cannot read %s/%s: %s", folder->store.path,
                  store_path(area, key).text, strerror(failure));
}

/* A build without an entry is described by its recipe, or by the history once that has gone. */
static void read_draft(const struct store *store, struct listed *listed)
{
    static const enum store_area areas[] = {AREA_RECIPES, AREA_HISTORY};
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        struct recipe recipe;
        buffer_truncate(&listed->file, 0);
        if (!store_read(store, areas[i], &listed->item->key, &listed->file) &&
            !recipe_decode(buffer_bytes(&listed->file), &recipe) &&
            !entry_decode(recipe.draft, &listed->item->key, &listed->entry))
            return;
    }
    listed->entry = (struct entry){0};
}

static bool is_wanted(const struct listed *listed, struct listing_options listing)
{
    /* A faulty file has no state of its own, and is shown among the finished entries. */
    if (listing.states)
        return listing.states & (listed->state | (listed->fault ? KILN_ENTRY_FINISHED : 0));
    return listed->fault || (listed->is_stored && listed->item->area == AREA_ENTRIES);
}

static void visit_one(struct folder *folder, const struct store_item *item,
                      struct listing_options listing)
{
    struct listed listed = {.item = item};
    enum store_area area = item->area == AREA_TUNINGS ? AREA_TUNINGS : AREA_ENTRIES;
    read_stored(folder, area, &listed);
    if (listed.fault && listing.removes_faulty && folder_may_change(folder))
        space_remove(&folder->store, area, &item->key);
    if (area == AREA_ENTRIES)
        listed.state =
            status_of(&folder->store, &item->key,
                      listed.is_stored && !listed.fault ? &listed.entry : NULL, &listed.failure);
    if (listing.visit && is_wanted(&listed, listing)) {
        if (!listed.is_stored)
            read_draft(&folder->store, &listed);
        present(&listed, listing);
    }
    buffer_free(&listed.file);
    buffer_free(&listed.failure);
}

static cl_int list_entries(const char *operation, const kiln_options *options,
                           struct listing_options listing)
{
    struct folder folder;
    store_items list = {0};
    if (!folder_open(&folder, options, FOLDER_READ))
        status_list_keys(&folder.store,
                         !listing.states ||
                             (listing.states & (KILN_ENTRY_FINISHED | KILN_ENTRY_UNPROVEN)),
                         &list);
    if (!folder.error.code && listing.removes_faulty)
        store_list(&folder.store, AREA_TUNINGS, &list);
    store_sort_oldest_first(&list);
    for (size_t i = list.count; i > 0; i--) {
        const struct store_item *item = &list.items[i - 1];
        if (!listing.prefix ||
            ascii_same_start(digest_name(&item->key).text, listing.prefix, strlen(listing.prefix)))
            visit_one(&folder, item, listing);
    }
    ARRAY_FREE(&list);
    return folder_close(&folder, operation);
}

cl_int kiln_cache_list(const kiln_options *options, const char *prefix, kiln_entry_visitor *visit,
                       void *user_data)
{
    return list_entries(__func__, options,
                        (struct listing_options){prefix, 0, false, visit, user_data});
}

cl_int kiln_cache_select(const kiln_options *options, const char *prefix, unsigned states,
                         kiln_entry_visitor *visit, void *user_data)
{
    if (!states)
        return state_fail(NULL, __func__, CL_INVALID_VALUE, "no state is selected");
    return list_entries(__func__, options,
                        (struct listing_options){prefix, states, false, visit, user_data});
}

cl_int kiln_cache_verify(const kiln_options *options, kiln_entry_visitor *visit, void *user_data)
{
    return list_entries(__func__, options,
                        (struct listing_options){NULL, 0, true, visit, user_data});
}
