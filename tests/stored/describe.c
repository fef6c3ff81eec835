/* Every field of a set of samples. */
#include "stored/describe.h"

#include "stored/requests.h"

#include "cache/format/bundle.h"
#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/recipe.h"
#include "cache/format/record.h"
#include "cache/format/tuning.h"
#include "compile/native/answer.h"
#include "compile/native/signature.h"
#include "runtime/program/saved.h"

#include <inttypes.h>

static struct buffer text;

struct bytes bytes_in(const char *path)
{
    struct bytes contents;
    contents.data = read_bytes(path, &contents.size);
    return contents;
}

static void show(const char *label, struct bytes value)
{
    buffer_format(&text, "  %s \"", label);
    for (size_t i = 0; i < value.size; i++) {
        unsigned char c = (unsigned char)value.data[i];
        buffer_format(&text, c >= ' ' && c <= '~' && c != '\\' ? "%c" : "\\x%02x", c);
    }
    buffer_add_text(&text, "\"\n");
}

static void show_number(const char *label, uint64_t number)
{
    buffer_format(&text, "  %s %" PRIu64 "\n", label, number);
}

static void show_digest(const char *label, struct bytes value)
{
    buffer_format(&text, "  %s ", label);
    for (size_t i = 0; i < value.size; i++)
        buffer_format(&text, "%02x", (unsigned char)value.data[i]);
    buffer_add_text(&text, value.size ? "\n" : "none\n");
}

static void show_frame(const char *label, struct bytes frame)
{
    struct buffer plain = {0};
    assert_true(!frame.size || record_expand(&plain, frame));
    show(label, buffer_bytes(&plain));
    buffer_free(&plain);
}

static void assert_sound(const char *fault)
{
    if (fault)
        fail_msg("a sample is %s", fault);
}

struct tag {
    uint32_t number;
    const char *label;
    void (*show)(const char *label, struct bytes value);
};

/* `tags` end with a zero. */
static void show_fields(struct bytes fields, const struct tag *tags)
{
    for (struct field field; fields_next(&fields, &field);) {
        const struct tag *tag = tags;
        while (tag->number && tag->number != field.tag)
            tag++;
        if (!tag->number)
            fail_msg("tag %u is not known beside '%s'", field.tag, tags->label);
        else if (tag->show)
            tag->show(tag->label, field.value);
    }
}

static void show_include(const char *label, struct bytes fields)
{
    show_fields(fields, (const struct tag[]){{INCLUDE_NAME, label, show},
                                             {INCLUDE_PLACE, "place", show_digest},
                                             {0}});
}

static void show_manifest(struct bytes manifest)
{
    static const struct tag tags[] = {{MANIFEST_FORMAT, "format", show_digest},
                                      {MANIFEST_KIND, "kind", show},
                                      {MANIFEST_SOURCE, "source", show_digest},
                                      {MANIFEST_OPTION, "option", show},
                                      {MANIFEST_SALT, "salt", show},
                                      {MANIFEST_VARIABLE, "variable", show},
                                      {MANIFEST_INCLUDE, "include", show_include},
                                      {MANIFEST_WORKING_FOLDER, "folder in the key", show},
                                      {MANIFEST_HEADER, "header", show_digest},
                                      {MANIFEST_CONSTANT, "constant", show},
                                      {MANIFEST_INPUT, "input", show_digest},
                                      {MANIFEST_COMPILER, "compiler", show},
                                      {MANIFEST_CHIP, "chip", show},
                                      {MANIFEST_DEBUG_KEY, "debug key", show},
                                      {MANIFEST_DEFINITIONS, "definitions", show_digest},
                                      {MANIFEST_PLATFORM, "platform", show},
                                      {MANIFEST_PLATFORM_VERSION, "platform version", show},
                                      {MANIFEST_DEVICE, "device", show},
                                      {MANIFEST_VENDOR, "vendor", show},
                                      {MANIFEST_DEVICE_VERSION, "device version", show},
                                      {MANIFEST_DRIVER, "driver", show},
                                      {MANIFEST_ABILITIES, "abilities", show_digest},
                                      {0}};
    show_fields(manifest, tags);
}

static void show_signature(const char *label, struct bytes fields)
{
    static const struct tag tags[] = {{SIGNATURE_KERNEL, "kernel", show_signature},
                                      {SIGNATURE_PARAMETER, "parameter", show_signature},
                                      {SIGNATURE_TYPE, "type", show_signature},
                                      {SIGNATURE_NAMES, "names", show_signature},
                                      {SIGNATURE_SIZE, "size", show_digest},
                                      {SIGNATURE_BASE_TYPE, "base type", show_digest},
                                      {SIGNATURE_OBJECT, "object", show_signature},
                                      {SIGNATURE_ANY_SIGN, "any sign", show_digest},
                                      {SIGNATURE_ANSWER, "answer", NULL},
                                      {CL_KERNEL_FUNCTION_NAME, "function", show},
                                      {CL_KERNEL_ATTRIBUTES, "attributes", show},
                                      {CL_KERNEL_ARG_NAME, "name", show},
                                      {CL_KERNEL_ARG_TYPE_NAME, "type name", show},
                                      {CL_KERNEL_ARG_ADDRESS_QUALIFIER, "space", show_digest},
                                      {CL_KERNEL_ARG_ACCESS_QUALIFIER, "access", show_digest},
                                      {CL_KERNEL_ARG_TYPE_QUALIFIER, "qualifier", show_digest},
                                      {0}};
    buffer_format(&text, "  %s:\n", label);
    show_fields(fields, tags);
}

static void show_answers(struct bytes signatures, const struct target *target)
{
    static const cl_uint of_program[] = {CL_PROGRAM_NUM_KERNELS, CL_PROGRAM_KERNEL_NAMES,
                                         CL_PROGRAM_BUILD_OPTIONS};
    struct answer answer;
    for (size_t i = 0; i < COUNT_OF(of_program); i++)
        if (answer_find(signatures, of_program[i], &answer))
            show(text_of("answer to %#x, status %d,", of_program[i], answer.status), answer.value);
    if (answer_find_for_kernel(signatures, "scale", target,
                               CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, &answer))
        show_digest("preferred multiple", answer.value);
    if (answer_find_for_kernel(signatures, "scale", NULL, ANSWER_WRONG_NAME, &answer))
        buffer_format(&text, "  status of a wrong name %d\n", answer.status);
}

static void show_entry(struct bytes file)
{
    struct entry entry;
    assert_sound(entry_decode(file, NULL, &entry));
    show_manifest(entry.manifest);
    show("program", entry.name);
    show("log", entry.log);
    show_signature("signatures", entry.signatures);
    show_answers(entry.signatures,
                 &(struct target){.identity_digest = manifest_identity(entry.manifest)});
    show_frame("binary", entry.binary);
    show_frame("machine code", entry.machine_code);
    show_digest("spelling", entry.spelling);
    show_number("flags", entry.flags);
    show_number("compile microseconds", entry.compile_microseconds);
    show_number("created", entry.created);
}

static void show_request(struct request request, const struct digest *identity)
{
    show("request", bytes_of(request_kind(&request)));
    show_number("has a tree", request.has_tree);
    show("name", request.name);
    show("source", request.source);
    show("options", request.options);
    show("folders", request.folders);
    struct bytes rest = request.parts, name, value;
    while (request_next_header(&rest, &name, &value))
        show(text_of("header %.*s", BYTES_FORMAT(name)), value);
    rest = request.parts;
    for (uint32_t id; request_next_constant(&rest, &id, &value);)
        show(text_of("constant %u", id), value);
    for (rest = request.parts; request_next_input(&rest, identity, &value);)
        show("input", value);
}

static void show_recipe(struct bytes file)
{
    struct recipe recipe;
    struct entry draft;
    assert_sound(recipe_decode(file, &recipe));
    assert_sound(entry_decode(recipe.draft, NULL, &draft));
    struct digest identity = manifest_identity(draft.manifest);
    show_entry(recipe.draft);
    show_request(request_decode(recipe.request), &identity);
    show("working folder", recipe.working_folder);
    show("environment", recipe.environment);
    show_number("cache size", recipe.cache_size);
    show_number("wanted", recipe.wanted);
    show("reason", recipe.reason);
    show_number("outcome", recipe.outcome);
    show_number("time", recipe.time);
}

static void show_tuning(struct bytes file)
{
    struct tuning_record record;
    assert_sound(tuning_decode(file, NULL, &record));
    show_digest("key", digest_bytes(&record.key));
    show("text", record.text);
}

static void show_bundle(struct bytes file)
{
    struct bytes fields, rest, one;
    assert_sound(bundle_open(file, &fields));
    for (rest = fields; bundle_next_tuning(&rest, &one);)
        show_tuning(one);
    for (rest = fields; bundle_next(&rest, &one);) {
        struct digest digest = digest_of(one);
        show_digest("entry with the digest", digest_bytes(&digest));
    }
}

static void show_saved(struct bytes file)
{
    kiln *k = fixed_open();
    struct target target;
    struct saved saved = {0};
    struct error error = {0};
    const cl_icd_dispatch *driver = *(const cl_icd_dispatch **)(void *)kiln_device(k);
    target_describe(&target, driver, kiln_device(k), &error);
    saved_open(&saved, file, "the sample", &target, &error);
    assert_string_equal(error_text(&error), "");
    show("binary", buffer_bytes(&saved.binary));
    show("options", saved.options);
    show_signature("signatures", saved.signatures);
    show_answers(saved.signatures, &target);
    buffer_free(&saved.binary);
    target_free(&target);
    fixed_close(k);
}

static void show_counters(struct bytes file)
{
    kiln_cache_stats stats = {.struct_size = sizeof stats};
    assert_int_equal(kiln_cache_describe(NULL, &stats), CL_SUCCESS);
    show_digest("bytes", file);
    show_number("hits", stats.hits);
    show_number("misses", stats.misses);
    show_number("remote hits", stats.remote_hits);
    show_number("bypassed", stats.bypassed);
    buffer_format(&text, "  seconds saved %.6f\n", stats.seconds_saved);
    show_number("entries", stats.entries);
    show_number("pending", stats.pending);
    show_number("tunings", stats.tunings);
    show_number("size of all files", stats.bytes);
}

const char *describe_samples(void)
{
    static const struct {
        const char *pattern;
        void (*show)(struct bytes file);
    } kinds[] = {{"cache/entries/*", show_entry},   {"cache/recipes/*", show_recipe},
                 {"cache/history/*", show_recipe},  {"cache/tunings/*", show_tuning},
                 {"cache/counters", show_counters}, {"*.bundle", show_bundle},
                 {"*.program", show_saved}};
    buffer_free(&text);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (char **path = find_files(kinds[i].pattern); *path; path++) {
            buffer_format(&text, "%s\n", *path);
            kinds[i].show(bytes_in(*path));
        }
    }
    return text_of("%s", buffer_text(&text));
}
