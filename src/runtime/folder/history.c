/* kiln_cache_explain() and kiln_cache_warm(), which explain and repeat the builds in the
 * history. */
#include "compile/finish/history.h"
#include "base/array.h"
#include "cache/format/difference.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "compile/finish/launcher.h"
#include "runtime/folder/folder.h"
#include "runtime/folder/source_change.h"
#include "runtime/folder/status.h"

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
    SAME_PLACEHOLDER, /* such as "<python 7>", for a program whose kernels change their names */
    GROUP_COUNT
};

/* A build known from a history record or a cache entry, without its source or binary. */
struct known_build {
    struct digest key;
    struct digest program; /* the same for each version of a file that is built in one way */
    struct buffer manifest, name, label, reason;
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
    status_add_label(&build->label, entry);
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
        buffer_free(&build->label);
        buffer_free(&build->reason);
    }
    ARRAY_FREE(history);
}

/* `shown` has the outcome, the reason and the change in the source. */
static void present(const struct store *store, const struct known_build *build,
                    kiln_cache_build shown, kiln_build_visitor *visit, void *user_data)
{
    if (!visit)
        return;
    struct digest_name key = digest_name(&build->key);
    struct buffer device = {0}, failure = {0};
    buffer_add(&device, fields_find(buffer_bytes(&build->manifest), MANIFEST_DEVICE));
    shown.key = key.text;
    shown.name = buffer_text(&build->name);
    shown.label = buffer_text(&build->label);
    shown.device = buffer_text(&device);
    shown.time = (int64_t)(build->time / 1000000);
    shown.state = status_read(store, &build->key, &failure);
    shown.failure = buffer_text(&failure);
    visit(&shown, user_data);
    buffer_free(&device);
    buffer_free(&failure);
}

struct group_member {
    struct digest group;
    struct known_build *build;
};

static struct digest identify_group(const struct known_build *build, enum group group)
{
    struct bytes manifest = buffer_bytes(&build->manifest), label = buffer_bytes(&build->label);
    struct buffer all = {0};
    if (group == SAME_PLACEHOLDER)
        fields_add(&all, 0, buffer_bytes(&build->name));
    else if ((group == SAME_NAME || group == SAME_NAME_AND_OPTIONS) && is_named(label))
        fields_add(&all, 0, label);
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

/* Returns a recorded build's OpenCL C, which points into `item`, or nothing. */
static struct bytes read_source(const struct store *store, const struct known_build *build,
                                struct history_item *item)
{
    bool is_text = history_read(store, &build->key, item) && request_has_text(&item->request);
    return is_text ? item->request.source : bytes_of("");
}

/* How an earlier build differs from the one that is being explained. */
struct likeness {
    size_t differences;  /* SIZE_MAX if it is another program */
    size_t source_bytes; /* that differ; measured only for programs without a name */
    struct buffer reason, source_change;
};

static void free_likeness(struct likeness *likeness)
{
    buffer_free(&likeness->reason);
    buffer_free(&likeness->source_change);
}

static struct likeness compare(const struct store *store, const struct known_build *build,
                               struct bytes source, const struct known_build *other)
{
    struct likeness likeness = {0};
    struct bytes before = buffer_bytes(&other->manifest), now = buffer_bytes(&build->manifest);
    likeness.differences = difference_describe(before, now, &likeness.reason);
    if (bytes_equal(fields_find(before, MANIFEST_SOURCE), fields_find(now, MANIFEST_SOURCE)))
        return likeness;
    struct history_item item;
    struct bytes other_source = read_source(store, other, &item);
    bool has_both = source.size && other_source.size;
    if (has_both)
        source_change_describe(other_source, source, &likeness.source_change);
    /* Without a name, only the text tells whether this is a version of the same program. */
    if (!is_named(buffer_bytes(&build->name))) {
        likeness.source_bytes = has_both ? source_change_size(other_source, source) : SIZE_MAX;
        bool same_kernels = is_named(buffer_bytes(&build->label)) &&
                            bytes_equal(buffer_bytes(&build->label), buffer_bytes(&other->label));
        if (!same_kernels && likeness.source_bytes > source.size / 2)
            likeness.differences = SIZE_MAX;
    }
    buffer_free(&item.file);
    return likeness;
}

static bool is_closer(const struct likeness *a, const struct likeness *b)
{
    if (a->differences != b->differences)
        return a->differences < b->differences;
    return a->source_bytes < b->source_bytes;
}

/* Describes how a build differs from the most similar earlier build of its program. The latest wins
 * a tie. */
static struct likeness compare_with_earlier(const struct store *store,
                                            const struct known_build *build)
{
    struct earlier_builds walk = {0};
    memcpy(walk.next, build->earlier, sizeof walk.next);
    struct history_item item;
    struct bytes source = read_source(store, build, &item);
    struct likeness best = {.differences = SIZE_MAX};
    for (const struct known_build *other;
         (best.differences > 1 || best.source_bytes) && (other = take_earlier(&walk));) {
        struct likeness likeness = compare(store, build, source, other);
        bool wins = is_closer(&likeness, &best);
        free_likeness(wins ? &best : &likeness);
        if (wins)
            best = likeness;
    }
    if (best.differences == SIZE_MAX)
        buffer_add_text(&best.reason,
                        "it is the first build of this program that the cache knows of");
    buffer_free(&item.file);
    return best;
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
        struct likeness likeness = {0};
        if (bytes_are(buffer_bytes(&build->reason), HISTORY_NO_ENTRY))
            likeness = compare_with_earlier(&folder.store, build);
        kiln_cache_build shown = {
            .outcome = build->outcome,
            .reason = buffer_text(likeness.reason.size ? &likeness.reason : &build->reason),
            .source_change = buffer_text(&likeness.source_change)};
        present(&folder.store, build, shown, visit, user_data);
        free_likeness(&likeness);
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
    case WARMING_DRIVER_REFUSED:
        return "another user has taken over the path of its driver";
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
        kiln_cache_build shown = {.outcome = *reason_for(warming) ? KILN_BYPASS : outcome,
                                  .reason = reason_for(warming),
                                  .source_change = ""};
        if (!folder.error.code)
            present(&folder.store, &builds[i], shown, visit, user_data);
    }
    free_history(&history);
    return folder_close(&folder, __func__);
}
