/* Choosing among devices. */
#include "runtime/device/selector.h"

#include "base/array.h"
#include "base/ascii.h"
#include "base/printable.h"
#include "base/settings.h"
#include "driver/cache_folder.h"
#include "driver/query.h"
#include "runtime/device/device.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum verdict {
    NO,
    YES,
    MALFORMED
};

static struct bytes trim(struct bytes text)
{
    while (text.size && ascii_is_space(text.data[0]))
        text = bytes_after(text, 1);
    while (text.size && ascii_is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

static bool begins(const char *text, struct bytes part)
{
    return ascii_same_start(text, part.data, part.size);
}

static bool is_word(struct bytes text, const char *word)
{
    return strlen(word) == text.size && begins(word, text);
}

static bool has_part(const char *text, struct bytes part)
{
    while (*text && !begins(text, part))
        text++;
    return *text != '\0';
}

static enum verdict match_type(const kiln_device_info *device, struct bytes word)
{
    static const struct {
        const char *word;
        cl_device_type type;
    } types[] = {{"gpu", CL_DEVICE_TYPE_GPU},
                 {"cpu", CL_DEVICE_TYPE_CPU},
                 {"accelerator", CL_DEVICE_TYPE_ACCELERATOR},
                 {"custom", CL_DEVICE_TYPE_CUSTOM},
                 {"any", CL_DEVICE_TYPE_ALL},
                 {"all", CL_DEVICE_TYPE_ALL},
                 {"default", CL_DEVICE_TYPE_ALL}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (is_word(word, types[i].word))
            return device->type & types[i].type ? YES : NO;
    return MALFORMED;
}

/* An index has at most three digits. Longer numbers are model numbers, such as 4090. */
static enum verdict match_index(const kiln_device_info *device, struct bytes digits)
{
    size_t index = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (!isdigit((unsigned char)digits.data[i]) || i == 3)
            return MALFORMED;
        index = index * 10 + (size_t)(digits.data[i] - '0');
    }
    return device->index == index ? YES : NO;
}

/* nvidia-smi writes "GPU-" before a UUID. */
static struct bytes bare_uuid(struct bytes text)
{
    return text.size > 4 && ascii_same_start(text.data, "GPU-", 4) ? bytes_after(text, 4) : text;
}

static enum verdict match_word(const kiln_device_info *device, struct bytes word)
{
    enum verdict verdict = match_type(device, word);
    if (verdict == MALFORMED)
        verdict = match_index(device, word);
    if (verdict != MALFORMED)
        return verdict;
    return is_word(bare_uuid(word), device->uuid) || has_part(device->name, word) ||
                   has_part(device->vendor, word) || has_part(device->platform_name, word) ||
                   (is_word(word, "pocl") && has_part(device->version, word))
               ? YES
               : NO;
}

static enum verdict match_term(const kiln_device_info *device, struct bytes term)
{
    struct bytes key = {"", 0}, value = term;
    if (!bytes_contain(term, "="))
        return term.size ? match_word(device, term) : MALFORMED;
    bytes_split(&value, '=', &key);
    key = trim(key);
    value = trim(value);
    bool matches;
    if (value.size == 0)
        return MALFORMED;
    if (is_word(key, "type"))
        return match_type(device, value);
    if (is_word(key, "index"))
        return match_index(device, value);
    if (is_word(key, "name"))
        matches = has_part(device->name, value);
    else if (is_word(key, "vendor"))
        matches = has_part(device->vendor, value);
    else if (is_word(key, "platform"))
        matches = has_part(device->platform_name, value);
    else if (is_word(key, "uuid"))
        matches = begins(device->uuid, bare_uuid(value));
    else if (is_word(key, "ext") || is_word(key, "extension"))
        matches = query_lists(device->extensions, value);
    else
        return MALFORMED;
    return matches ? YES : NO;
}

static bool matches(const kiln_device_info *device, const char *selector, struct error *error)
{
    bool all = true;
    struct bytes rest = trim(bytes_of(selector));
    for (struct bytes term; bytes_split(&rest, ',', &term);) {
        enum verdict verdict = match_term(device, trim(term));
        if (verdict == MALFORMED)
            error_set(error, CL_INVALID_VALUE,
                      "'%.*s' in the device selector '%s' is not understood; a term is gpu, cpu, "
                      "an index, part of a name, or name=, vendor=, platform=, uuid= or ext= with "
                      "a value",
                      BYTES_FORMAT(term), selector);
        all &= verdict == YES;
    }
    return all;
}

struct candidate {
    const kiln_device_info *device;
    double scores[4]; /* each breaks the ties of those before it */
};

static struct candidate rate(const kiln_device_info *device, const kiln_options *options)
{
    double kind = device->type & CL_DEVICE_TYPE_GPU ? 3
                  : device->type & CL_DEVICE_TYPE_ACCELERATOR
                      ? 2
                      : (device->type & CL_DEVICE_TYPE_CPU) != 0;
    return (struct candidate){device,
                              {options->score ? options->score(device, options->score_data) : 0,
                               kind, !device->shares_host_memory,
                               (double)device->compute_units * device->clock_mhz}};
}

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    for (size_t i = 0; i < COUNT_OF(a->scores); i++)
        if (a->scores[i] != b->scores[i])
            return a->scores[i] > b->scores[i] ? -1 : 1;
    return a->device->index < b->device->index ? -1 : 1;
}

static void fail_with_list(const kiln_device_info *const *devices, const char *selector,
                           const kiln_options *options, struct error *error)
{
    struct error folder = {0};
    cache_folder_check_all(&folder);
    if (!devices[0]) {
        if (folder.code)
            error_set(error, CL_DEVICE_NOT_FOUND, "there is no OpenCL device: %s",
                      error_text(&folder));
        error_clear(&folder);
        error_set(error, CL_DEVICE_NOT_FOUND,
                  "there is no OpenCL device: no driver is installed, or none of them loads; PoCL "
                  "(pocl-opencl-icd) makes one of the processor");
        return;
    }
    struct buffer text = {0};
    buffer_add_text(&text, "no device");
    if (selector)
        printable_format(&text, " matches '%s'%s", selector,
                         selector == options->device ? "" : " from KILN_DEVICE");
    if (options->score)
        buffer_format(&text, "%s has a score of zero or more", selector ? " and" : "");
    buffer_add_text(&text, "\nThe devices are:");
    for (; *devices; devices++)
        buffer_format(&text, "\n  %zu  %s  %s (%s)", (*devices)->index, (*devices)->type_name,
                      (*devices)->name, (*devices)->platform_name);
    if (folder.code)
        buffer_format(&text, "\nA device may be missing: %s", error_text(&folder));
    error_clear(&folder);
    error_set(error, CL_DEVICE_NOT_FOUND, "%s", buffer_text(&text));
    buffer_free(&text);
}

static void choose_best(const kiln_device_info *const *devices, const kiln_options *options,
                        const kiln_device_info **chosen, struct error *error)
{
    const char *selector = options->device && *options->device ? options->device : NULL;
    bool all = options->all_devices || (options->context && !selector && !options->score);
    if (!selector && !options->context)
        selector = settings_variable("KILN_DEVICE");

    ARRAY(struct candidate) list = {0};
    for (const kiln_device_info *const *device = devices; *device; device++) {
        if (!matches(*device, selector, error))
            continue;
        struct candidate candidate = rate(*device, options);
        if (candidate.scores[0] >= 0)
            ARRAY_PUSH(&list, candidate);
    }
    struct candidate *candidates = list.items;
    size_t count = list.count;
    if (count)
        qsort(candidates, count, sizeof *candidates, compare_candidates);
    else
        fail_with_list(devices, selector, options, error);
    for (size_t i = 0; i < count && (all || i == 0); i++)
        if (candidates[i].device->platform == candidates[0].device->platform)
            *chosen++ = candidates[i].device;
    ARRAY_FREE(&list);
}

static void choose_listed(const kiln_device_info *const *devices, const kiln_options *options,
                          const kiln_device_info **chosen, struct error *error)
{
    for (size_t i = 0; i < options->device_count && !error->code; i++) {
        const kiln_device_info *device = device_find(devices, options->devices[i]);
        if (!device)
            error_set(error, CL_INVALID_DEVICE, "device %zu is not one of the context's", i);
        else if (!device_find(chosen, device->id))
            chosen[device_count(chosen)] = device;
    }
}

const kiln_device_info **selector_choose(const kiln_device_info *const *devices,
                                         const kiln_options *options, struct error *error)
{
    const kiln_device_info **chosen = calloc(device_count(devices) + 1, sizeof *chosen);
    if (!chosen)
        error_out_of_memory(error);
    else if (options->device_count && !options->devices)
        error_set(error, CL_INVALID_VALUE, "device_count is set, but devices is NULL");
    else if (options->device_count)
        choose_listed(devices, options, chosen, error);
    else
        choose_best(devices, options, chosen, error);
    if (!error->code)
        return chosen;
    free(chosen);
    return NULL;
}

bool kiln_device_matches(const kiln_device_info *device, const char *selector)
{
    struct error ignored = {0};
    bool result = device && matches(device, selector, &ignored);
    error_clear(&ignored);
    return result;
}
