/* Explaining and repeating the builds of the history. */
#include "cache/difference.h"
#include "cache/fields.h"
#include "cache/manifest.h"
#include "compile/history.h"
#include "compile/launcher.h"
#include "runtime/folder/folder.h"

#include <stdlib.h>

/* What is kept of a record or an entry, without its source or binary. */
struct past_build {
    struct digest key;
    struct digest program; /* the same for each version of a file that is built in one way */
    struct buffer manifest, name, reason;
    uint64_t time; /* in microseconds */
    kiln_outcome outcome;
    bool is_repeatable;
};

static struct past_build *add(struct buffer *past, const struct digest *key,
                              const struct entry *entry)
{
    struct past_build *build = buffer_extend(past, sizeof *build);
    if (build) {
        *build = (struct past_build){.key = *key, .time = entry->created * 1000000};
        buffer_add(&build->manifest, entry->manifest);
        buffer_add(&build->name, entry->name);
    }
    return build;
}

/* Text that the caller did not name is "<source>", which tells no two programs apart. */
static bool is_named(struct bytes name)
{
    return name.size && name.data[0] != '<';
}

static struct digest identify_program(const struct history_item *item)
{
    struct request request = item->request;
    struct buffer all = {0};
    if (is_named(request.name))
        request.source = item->recipe.working_folder;
    request_encode(&request, &all);
    static const enum manifest_tag tags[] = {MANIFEST_DEVICE, MANIFEST_SALT, MANIFEST_VARIABLE};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        for (struct bytes rest = item->draft.manifest, one;
             fields_next_tagged(&rest, tags[i], &one);)
            fields_add(&all, tags[i], one);
    struct digest digest = digest_of(buffer_bytes(&all));
    buffer_free(&all);
    return digest;
}

static int compare_newest_first(const void *first, const void *second)
{
    const struct past_build *a = first, *b = second;
    return (a->time < b->time) - (a->time > b->time);
}

static void load_history(const struct store *store, struct buffer *past)
{
    struct buffer list = {0};
    store_list_own(store, AREA_HISTORY, &list);
    for (size_t i = 0; i < BUFFER_COUNT(&list, struct store_item); i++) {
        const struct digest *key = &BUFFER_ITEMS(&list, struct store_item)[i].key;
        struct history_item item;
        struct past_build *build =
            history_read(store, key, &item) ? add(past, key, &item.draft) : NULL;
        if (build) {
            build->time = item.recipe.time;
            build->outcome = item.recipe.outcome == KILN_BYPASS ? KILN_BYPASS : KILN_MISS;
            build->is_repeatable = build->outcome == KILN_MISS && item.request.step != STEP_LINK;
            build->program = identify_program(&item);
            buffer_add(&build->reason, item.recipe.reason);
        }
        buffer_free(&item.file);
    }
    buffer_free(&list);
    if (past->size)
        qsort(past->data, BUFFER_COUNT(past, struct past_build), sizeof(struct past_build),
              compare_newest_first);
}

/* Those that came from a bundle or from another user, and so have no record here. */
static void load_other_entries(const struct store *store, struct buffer *past)
{
    struct buffer list = {0}, file = {0};
    store_list(store, AREA_ENTRIES, &list);
    for (size_t i = 0; i < BUFFER_COUNT(&list, struct store_item); i++) {
        const struct digest *key = &BUFFER_ITEMS(&list, struct store_item)[i].key;
        struct entry entry;
        buffer_truncate(&file, 0);
        if (store_age(store, AREA_HISTORY, key) < 0 &&
            !store_read(store, AREA_ENTRIES, key, &file) &&
            !entry_decode(buffer_bytes(&file), key, &entry))
            add(past, key, &entry);
    }
    buffer_free(&list);
    buffer_free(&file);
}

static void free_past(struct buffer *past)
{
    for (size_t i = 0; i < BUFFER_COUNT(past, struct past_build); i++) {
        struct past_build *build = &BUFFER_ITEMS(past, struct past_build)[i];
        buffer_free(&build->manifest);
        buffer_free(&build->name);
        buffer_free(&build->reason);
    }
    buffer_free(past);
}

static void present(const struct past_build *build, kiln_outcome outcome, const char *reason,
                    kiln_build_visitor *visit, void *user_data)
{
    struct digest_name key = digest_name(&build->key);
    struct buffer device = {0};
    buffer_add(&device, fields_find(buffer_bytes(&build->manifest), MANIFEST_DEVICE));
    if (visit)
        visit(&(kiln_cache_build){key.text, buffer_text(&build->name), buffer_text(&device),
                                  (int64_t)(build->time / 1000000), outcome, reason},
              user_data);
    buffer_free(&device);
}

static bool is_same_program(const struct past_build *a, const struct past_build *b)
{
    return (is_named(buffer_bytes(&a->name)) &&
            bytes_equal(buffer_bytes(&a->name), buffer_bytes(&b->name))) ||
           bytes_equal(fields_find(buffer_bytes(&a->manifest), MANIFEST_SOURCE),
                       fields_find(buffer_bytes(&b->manifest), MANIFEST_SOURCE));
}

/* Compares a build with the most alike of its program's earlier ones; of equals, the latest. */
static void compare_with_earlier(const struct buffer *past, size_t place, struct buffer *reason)
{
    const struct past_build *builds = BUFFER_ITEMS(past, struct past_build),
                            *build = &builds[place];
    size_t fewest = SIZE_MAX;
    for (size_t i = place + 1; i < BUFFER_COUNT(past, struct past_build) && fewest > 1; i++) {
        if (builds[i].time > build->time || !is_same_program(build, &builds[i]))
            continue;
        struct buffer text = {0};
        size_t count = difference_describe(buffer_bytes(&builds[i].manifest),
                                           buffer_bytes(&build->manifest), &text);
        buffer_free(count < fewest ? reason : &text);
        if (count < fewest) {
            *reason = text;
            fewest = count;
        }
    }
    if (fewest == SIZE_MAX)
        buffer_add_text(reason, "it is the first build of this program that the cache knows of");
}

cl_int kiln_cache_explain(const kiln_options *options, size_t count, kiln_build_visitor *visit,
                          void *user_data)
{
    struct folder folder;
    struct buffer past = {0};
    if (!folder_open(&folder, options, FOLDER_READ))
        load_history(&folder.store, &past);
    size_t recorded = BUFFER_COUNT(&past, struct past_build);
    if (recorded)
        load_other_entries(&folder.store, &past);
    for (size_t i = 0; i < recorded && i < count; i++) {
        const struct past_build *build = &BUFFER_ITEMS(&past, struct past_build)[i];
        struct buffer reason = {0};
        if (bytes_are(buffer_bytes(&build->reason), HISTORY_NO_ENTRY))
            compare_with_earlier(&past, i, &reason);
        present(build, build->outcome, buffer_text(reason.size ? &reason : &build->reason), visit,
                user_data);
        buffer_free(&reason);
    }
    free_past(&past);
    return folder_close(&folder, __func__);
}

static const char *reason_for(int warming)
{
    switch (warming) {
    case WARMING_BUILT:
    case WARMING_NOT_NEEDED:
        return "";
    case WARMING_NO_DEVICE:
        return "its platform has no device that can be opened";
    case WARMING_DOES_NOT_BUILD:
        return "it no longer builds; its headers may have gone";
    case WARMING_NOT_STORED:
        return "it builds, but its entry cannot be stored";
    default:
        return "the driver crashed on it";
    }
}

static int compare_program_then_newest(const void *first, const void *second)
{
    const struct past_build *a = first, *b = second;
    int order = memcmp(&a->program, &b->program, sizeof a->program);
    return order ? order : compare_newest_first(a, b);
}

cl_int kiln_cache_warm(const kiln_options *options, kiln_build_visitor *visit, void *user_data)
{
    struct folder folder;
    struct buffer past = {0};
    if (!folder_open(&folder, options, FOLDER_CHANGE))
        load_history(&folder.store, &past);
    struct past_build *builds = BUFFER_ITEMS(&past, struct past_build);
    size_t count = BUFFER_COUNT(&past, struct past_build);
    if (count)
        qsort(builds, count, sizeof *builds, compare_program_then_newest);
    if (count && folder.settings.finish == KILN_FINISH_OFF)
        error_set(&folder.error, KILN_CACHE_ERROR,
                  "warming starts processes, but KILN_FINISH is off");
    for (size_t i = 0; i < count && !folder.error.code; i++) {
        if (!builds[i].is_repeatable ||
            (i && digest_equal(&builds[i].program, &builds[i - 1].program)))
            continue;
        int warming = launcher_warm(&folder.settings, &builds[i].key, &folder.error);
        kiln_outcome outcome = warming == WARMING_BUILT ? KILN_MISS : KILN_HIT;
        if (!folder.error.code)
            present(&builds[i], *reason_for(warming) ? KILN_BYPASS : outcome, reason_for(warming),
                    visit, user_data);
    }
    free_past(&past);
    return folder_close(&folder, __func__);
}
