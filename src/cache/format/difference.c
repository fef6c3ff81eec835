/* Describing how two manifests differ. */
#include "cache/format/difference.h"

#include "cache/format/digest.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"

#include <string.h>

/* Further differences are counted, but not described. */
#define MOST_LISTED 8

struct comparison {
    struct bytes before, now;
    struct buffer *text;
    size_t count;
};

PRINTF_LIKE(2, 3) static void add_difference(struct comparison *comparison, const char *format, ...)
{
    struct buffer one = {0};
    va_list values;
    va_start(values, format);
    buffer_vformat(&one, format, values);
    va_end(values);
    bool is_new = true;
    for (struct bytes rest = buffer_bytes(comparison->text), listed;
         bytes_split(&rest, ';', &listed);)
        is_new &=
            !bytes_equal(bytes_after(listed, bytes_start_with(listed, " ")), buffer_bytes(&one));
    if (is_new && ++comparison->count <= MOST_LISTED + 1)
        buffer_format(comparison->text, "%s%s", comparison->count > 1 ? "; " : "",
                      comparison->count > MOST_LISTED ? "and more" : buffer_text(&one));
    buffer_free(&one);
}

static bool all_equal(const struct comparison *comparison, uint32_t tag)
{
    struct bytes before = comparison->before, now = comparison->now, a, b;
    for (;;) {
        bool has_a = fields_next_tagged(&before, tag, &a),
             has_b = fields_next_tagged(&now, tag, &b);
        if (!has_a || !has_b || !bytes_equal(a, b))
            return !has_a && !has_b;
    }
}

static struct bytes name_of_setting(struct bytes setting)
{
    struct bytes name = setting;
    bytes_split(&setting, '=', &name);
    return name;
}

/* Finds a NAME=VALUE field equal to `wanted`, or failing that, one with the same name. */
static bool find_setting(struct bytes manifest, uint32_t tag, struct bytes wanted,
                         struct bytes *found)
{
    bool any = false;
    for (struct bytes one;
         fields_next_tagged(&manifest, tag, &one) && !(any && bytes_equal(*found, wanted));) {
        if (bytes_equal(name_of_setting(one), name_of_setting(wanted))) {
            *found = one;
            any = true;
        }
    }
    return any;
}

static void compare_settings(struct comparison *comparison, uint32_t tag, const char *noun)
{
    size_t count = comparison->count;
    struct bytes rest = comparison->now, one, other = {0};
    while (fields_next_tagged(&rest, tag, &one)) {
        if (!find_setting(comparison->before, tag, one, &other))
            add_difference(comparison, "%s %.*s is new", noun, BYTES_FORMAT(one));
        else if (!bytes_equal(one, other))
            add_difference(comparison, "%s %.*s differs (%.*s → %.*s)", noun,
                           BYTES_FORMAT(name_of_setting(one)), BYTES_FORMAT(other),
                           BYTES_FORMAT(one));
    }
    for (rest = comparison->before; fields_next_tagged(&rest, tag, &one);)
        if (!find_setting(comparison->now, tag, one, &other))
            add_difference(comparison, "%s %.*s is gone", noun, BYTES_FORMAT(one));
    if (comparison->count == count && !all_equal(comparison, tag))
        add_difference(comparison, "the %ss differ in order or number", noun);
}

static struct bytes contents_of(struct bytes place)
{
    return (struct bytes){place.data, place.size < DIGEST_SIZE ? place.size : DIGEST_SIZE};
}

static void compare_places(struct comparison *comparison, struct bytes before, struct bytes now)
{
    struct bytes name = fields_find(now, INCLUDE_NAME), a, b;
    bool changed = false, appeared = false, went = false;
    while (fields_next_tagged(&before, INCLUDE_PLACE, &a) &&
           fields_next_tagged(&now, INCLUDE_PLACE, &b)) {
        changed |= a.size && b.size && !bytes_equal(contents_of(a), contents_of(b));
        appeared |= !a.size && b.size;
        went |= a.size && !b.size;
    }
    if (changed)
        add_difference(comparison, "%.*s changed", BYTES_FORMAT(name));
    else if (appeared && went)
        add_difference(comparison, "%.*s is found in another place", BYTES_FORMAT(name));
    else if (appeared)
        add_difference(comparison, "another %.*s appeared, which may shadow the old one",
                       BYTES_FORMAT(name));
    else if (went)
        add_difference(comparison, "a %.*s is gone", BYTES_FORMAT(name));
}

/* Both lists are in the order of the scan, so each search goes on from the last match. An include
 * that only one has follows from a change in the file that names it. */
static void compare_includes(struct comparison *comparison)
{
    struct bytes rest = comparison->now, unmatched = comparison->before, now, before;
    while (fields_next_tagged(&rest, MANIFEST_INCLUDE, &now)) {
        for (struct bytes search = unmatched;
             fields_next_tagged(&search, MANIFEST_INCLUDE, &before);) {
            if (bytes_equal(fields_find(before, INCLUDE_NAME), fields_find(now, INCLUDE_NAME))) {
                compare_places(comparison, before, now);
                unmatched = search;
                break;
            }
        }
    }
}

static bool compare_text(struct comparison *comparison, uint32_t tag, const char *noun)
{
    bool differs = !all_equal(comparison, tag);
    if (differs)
        add_difference(comparison, "%s %.*s → %.*s", noun,
                       BYTES_FORMAT(fields_find(comparison->before, tag)),
                       BYTES_FORMAT(fields_find(comparison->now, tag)));
    return differs;
}

/* If the device or the driver differs, the other fields usually do too, and are not listed. */
static void compare_identity(struct comparison *comparison)
{
    bool other_device = compare_text(comparison, MANIFEST_DEVICE, "device");
    bool other_driver = compare_text(comparison, MANIFEST_DRIVER, "driver");
    if (other_device || other_driver ||
        compare_text(comparison, MANIFEST_PLATFORM_VERSION, "platform"))
        return;
    if (!all_equal(comparison, MANIFEST_ABILITIES))
        add_difference(comparison, "the device's extensions or limits changed");
    if (!fields_find(comparison->before, MANIFEST_COMPILER).size &&
        fields_find(comparison->now, MANIFEST_COMPILER).size) {
        add_difference(comparison,
                       "it was last built by a release of Kiln whose key lacked the compiler");
    } else {
        compare_settings(comparison, MANIFEST_COMPILER, "compiler file");
        compare_text(comparison, MANIFEST_CHIP, "chip");
    }
}

size_t difference_describe(struct bytes before, struct bytes now, struct buffer *text)
{
    bool is_binary = bytes_are(fields_find(now, MANIFEST_KIND), MANIFEST_BINARY_KIND);
    const struct {
        enum manifest_tag tag;
        const char *words;
    } opaque[] = {
        {MANIFEST_FORMAT, "Kiln's key format changed"},
        {MANIFEST_SOURCE, is_binary ? "the binary changed" : "the source changed"},
        {MANIFEST_HEADER, "a header in memory changed"},
        {MANIFEST_CONSTANT, "a specialization constant differs"},
        {MANIFEST_INPUT, "a linked input changed"},
        {MANIFEST_SALT, "the salt differs"},
        {MANIFEST_WORKING_FOLDER, "the working folder differs, and paths end up in the code"},
    };
    struct comparison comparison = {before, now, text, 0};
    /* A source and a binary always differ, and their options need not agree. */
    if (is_binary != bytes_are(fields_find(before, MANIFEST_KIND), MANIFEST_BINARY_KIND)) {
        add_difference(&comparison, "it is %s made from a binary", is_binary ? "now" : "no longer");
        compare_identity(&comparison);
        return comparison.count;
    }
    compare_text(&comparison, MANIFEST_KIND, "kind");
    for (size_t i = 0; i < COUNT_OF(opaque); i++)
        if (!all_equal(&comparison, opaque[i].tag))
            add_difference(&comparison, "%s", opaque[i].words);
    compare_includes(&comparison);
    compare_settings(&comparison, MANIFEST_OPTION, "option");
    compare_settings(&comparison, MANIFEST_VARIABLE, "variable");
    compare_settings(&comparison, MANIFEST_DEBUG_KEY, "variable");
    compare_identity(&comparison);
    if (comparison.count == 0 && !all_equal(&comparison, MANIFEST_DEFINITIONS))
        add_difference(&comparison, "the definitions are given differently");
    if (comparison.count == 0 && !bytes_equal(before, now))
        add_difference(&comparison, "%s",
                       all_equal(&comparison, MANIFEST_INCLUDE)
                           ? "the device's identity differs"
                           : "the headers are arranged differently");
    return comparison.count;
}
