/* kiln_cache_explain() and kiln_cache_warm(), which explain and repeat the builds in the
 * history. */
#include "compile/finish/history.h"
#include "base/array.h"
#include "cache/format/difference.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "compile/finish/launcher.h"
#include "runtime/folder/folder.h"

#include <stdlib.h>

/* A miss is compared with this many of the latest builds in each of its groups. Comparing it with
 * all of them would take quadratic time for a program that has many variants. */
#define MOST_COMPARED 16

/* What a build may have in common with earlier builds of its program. */
enum group {
    SAME_NAME_AND_OPTIONS,
    SAME_SOURCE_AND_OPTIONS,
    SAME_NAME,
    SAME_SOURCE,
    GROUP_COUNT
};

/* A build known from a history record or a cache entry, without its source or binary. */
struct known_build {
    struct digest key;
    struct digest program; /* the same for each version of a file that is built in one way */
    struct buffer manifest, name, reason;
    uint64_t time; /* in microseconds */
    kiln_outcome outcome;
    bool is_recorded, is_repeatable;
    const struct known_build *earlier[GROUP_COUNT]; /* the next older one in each group */
};

typedef ARRAY(struct known_build) known_builds;

static struct known_build *add(known_builds *history, const struct digest *key,
                               const struct entry *entry)
{
    if (!ARRAY_PUSH(history, (struct known_build){.key = *key, .time = entry->created * 1000000}))
        return NULL;
    struct known_build *build = &history->items[history->count - 1];
    buffer_add(&build->manifest, entry->manifest);
    buffer_add(&build->name, entry->name);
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
    const struct known_build *a = first, *b = second;
    return (a->time < b->time) - (a->time > b->time);
}

static void load_history(const struct store *store, known_builds *history)
{
    store_items list = {0};
    store_list_own(store, AREA_HISTORY, &list);
    for (size_t i = 0; i < list.count; i++) {
        const struct digest *key = &list.items[i].key;
        struct history_item item;
        struct known_build *build =
            history_read(store, key, &item) ? add(history, key, &item.draft) : NULL;
        if (build) {
            build->is_recorded = true;
            build->time = item.recipe.time;
            build->outcome = item.recipe.outcome == KILN_BYPASS ? KILN_BYPASS : KILN_MISS;
            build->is_repeatable = build->outcome == KILN_MISS && item.request.step != STEP_LINK;
            build->program = identify_program(&item);
            buffer_add(&build->reason, item.recipe.reason);
        }
        buffer_free(&item.file);
    }
    ARRAY_FREE(&list);
}

/* Adds the entries that have no history record, such as those from a bundle or another user. */
static void load_other_entries(const struct store *store, known_builds *history)
{
    store_items list = {0};
    struct buffer file = {0};
    store_list(store, AREA_ENTRIES, &list);
    for (size_t i = 0; i < list.count; i++) {
        const struct digest *key = &list.items[i].key;
        struct entry entry;
        buffer_truncate(&file, 0);
        if (store_age(store, AREA_HISTORY, key) < 0 &&
            !store_read(store, AREA_ENTRIES, key, &file) &&
            !entry_decode(buffer_bytes(&file), key, &entry))
            add(history, key, &entry);
    }
    ARRAY_FREE(&list);
    buffer_free(&file);
}

static void free_history(known_builds *history)
{
    for (size_t i = 0; i < history->count; i++) {
        struct known_build *build = &history->items[i];
        buffer_free(&build->manifest);
        buffer_free(&build->name);
        buffer_free(&build->reason);
    }
    ARRAY_FREE(history);
}

static void present(const struct known_build *build, kiln_outcome outcome, const char *reason,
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

struct group_member {
    struct digest group;
    struct known_build *build;
};

static struct digest identify_group(const struct known_build *build, enum group group)
{
    struct bytes manifest = buffer_bytes(&build->manifest), name = buffer_bytes(&build->name);
    struct buffer all = {0};
    if ((group == SAME_NAME || group == SAME_NAME_AND_OPTIONS) && is_named(name))
        fields_add(&all, 0, name);
    else
        fields_add(&all, MANIFEST_SOURCE, fields_find(manifest, MANIFEST_SOURCE));
    if (group == SAME_NAME_AND_OPTIONS || group == SAME_SOURCE_AND_OPTIONS)
        for (struct bytes option; fields_next_tagged(&manifest, MANIFEST_OPTION, &option);)
            fields_add(&all, MANIFEST_OPTION, option);
    struct digest digest = digest_of(buffer_bytes(&all));
    buffer_free(&all);
    return digest;
}

static int compare_group_then_age(const void *first, const void *second)
{
    const struct group_member *a = first, *b = second;
    int order = memcmp(&a->group, &b->group, sizeof a->group);
    return order ? order : (a->build > b->build) - (a->build < b->build);
}

/* The builds must be sorted newest first. */
static cl_int link_groups(struct known_build *builds, size_t count, struct error *error)
{
    struct group_member *members = calloc(count, sizeof *members);
    if (!members)
        return error_out_of_memory(error);
    for (enum group group = 0; group < GROUP_COUNT; group++) {
        for (size_t i = 0; i < count; i++)
            members[i] = (struct group_member){identify_group(&builds[i], group), &builds[i]};
        qsort(members, count, sizeof *members, compare_group_then_age);
        for (size_t i = 0; i + 1 < count; i++)
            if (digest_equal(&members[i].group, &members[i + 1].group))
                members[i].build->earlier[group] = members[i + 1].build;
    }
    free(members);
    return CL_SUCCESS;
}

/* Walks a build's groups together, newest first, and meets no build twice. */
struct earlier_builds {
    const struct known_build *next[GROUP_COUNT];
    size_t taken[GROUP_COUNT];
};

static const struct known_build *take_earlier(struct earlier_builds *walk)
{
    const struct known_build *newest = NULL;
    for (size_t i = 0; i < GROUP_COUNT; i++)
        if (walk->next[i] && (!newest || walk->next[i] < newest))
            newest = walk->next[i];
    for (size_t i = 0; newest && i < GROUP_COUNT; i++)
        if (walk->next[i] == newest)
            walk->next[i] = ++walk->taken[i] < MOST_COMPARED ? newest->earlier[i] : NULL;
    return newest;
}

/* Describes how a build differs from the most similar earlier build of its program. The latest wins
 * a tie. */
static void compare_with_earlier(const struct known_build *build, struct buffer *reason)
{
    struct earlier_builds walk = {0};
    memcpy(walk.next, build->earlier, sizeof walk.next);
    size_t fewest = SIZE_MAX;
    for (const struct known_build *other; fewest > 1 && (other = take_earlier(&walk));) {
        struct buffer text = {0};
        size_t count = difference_describe(buffer_bytes(&other->manifest),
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
    known_builds history = {0};
    if (!folder_open(&folder, options, FOLDER_READ))
        load_history(&folder.store, &history);
    if (history.count) {
        load_other_entries(&folder.store, &history);
        qsort(history.items, history.count, sizeof *history.items, compare_newest_first);
    }
    struct known_build *builds = history.items;
    size_t known = history.count;
    if (known && link_groups(builds, known, &folder.error))
        known = 0;
    for (size_t i = 0; i < known && count > 0; i++) {
        const struct known_build *build = &builds[i];
        if (!build->is_recorded)
            continue;
        count--;
        struct buffer reason = {0};
        if (bytes_are(buffer_bytes(&build->reason), HISTORY_NO_ENTRY))
            compare_with_earlier(build, &reason);
        present(build, build->outcome, buffer_text(reason.size ? &reason : &build->reason), visit,
                user_data);
        buffer_free(&reason);
    }
    free_history(&history);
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
    const struct known_build *a = first, *b = second;
    int order = memcmp(&a->program, &b->program, sizeof a->program);
    return order ? order : compare_newest_first(a, b);
}

cl_int kiln_cache_warm(const kiln_options *options, kiln_build_visitor *visit, void *user_data)
{
    struct folder folder;
    known_builds history = {0};
    if (!folder_open(&folder, options, FOLDER_CHANGE))
        load_history(&folder.store, &history);
    struct known_build *builds = history.items;
    size_t count = history.count;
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
    free_history(&history);
    return folder_close(&folder, __func__);
}
