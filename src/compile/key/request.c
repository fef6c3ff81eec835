/* What is to be built, and its form in a recipe. */
#include "compile/key/request.h"

#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/scan/option_list.h"

#include <ctype.h>
#include <string.h>

/* These numbers are stored: never change or reuse one. */
enum {
    TAG_STEP = 1,
    TAG_IS_IL = 2,
    TAG_NAME = 3,
    TAG_SOURCE = 4,
    TAG_OPTIONS = 5,
    TAG_FOLDERS = 6,
    TAG_PARTS = 7,
    TAG_HAS_TREE = 8,
    TAG_DEFINITIONS_SIZE = 9,
    TAG_BINARY = 10 /* in place of the source, so that 0.1.0 does not try to compile it */
};

/* Each part has a label and a body. */
enum {
    PART_HEADER = 1,
    PART_CONSTANT = 2,
    PART_INPUT = 3
};
enum {
    PART_LABEL = 1,
    PART_BODY = 2
};

static void add_part(struct buffer *parts, uint32_t kind, struct bytes label, struct bytes body)
{
    size_t begun = fields_begin(parts, kind);
    fields_add(parts, PART_LABEL, label);
    fields_add(parts, PART_BODY, body);
    fields_end(parts, begun);
}

static bool next_part(struct bytes *rest, uint32_t kind, struct bytes *label, struct bytes *body)
{
    struct bytes part;
    if (!fields_next_tagged(rest, kind, &part))
        return false;
    *label = fields_find(part, PART_LABEL);
    *body = fields_find(part, PART_BODY);
    return true;
}

void request_add_header(struct buffer *parts, struct bytes name, struct bytes text)
{
    add_part(parts, PART_HEADER, name, text);
}

bool request_next_header(struct bytes *rest, struct bytes *name, struct bytes *text)
{
    return next_part(rest, PART_HEADER, name, text);
}

void request_add_constant(struct buffer *parts, uint32_t id, struct bytes value)
{
    size_t begun = fields_begin(parts, PART_CONSTANT);
    fields_add_number(parts, PART_LABEL, id);
    fields_add(parts, PART_BODY, value);
    fields_end(parts, begun);
}

bool request_next_constant(struct bytes *rest, uint32_t *id, struct bytes *value)
{
    struct bytes part;
    if (!fields_next_tagged(rest, PART_CONSTANT, &part))
        return false;
    *id = (uint32_t)fields_find_number(part, PART_LABEL);
    *value = fields_find(part, PART_BODY);
    return true;
}

void request_add_input(struct buffer *parts, const struct digest *identity, struct bytes binary)
{
    add_part(parts, PART_INPUT, digest_bytes(identity), binary);
}

bool request_next_input(struct bytes *rest, const struct digest *identity, struct bytes *binary)
{
    for (struct bytes label; next_part(rest, PART_INPUT, &label, binary);)
        if (bytes_equal(label, digest_bytes(identity)))
            return true;
    return false;
}

bool request_tidy_path(struct bytes path, struct buffer *tidy)
{
    size_t start = tidy->size;
    if (bytes_start_with(path, "/"))
        return false;
    for (struct bytes step; bytes_split(&path, '/', &step);) {
        if (bytes_are(step, "..")) {
            if (tidy->size == start)
                return false;
            const char *slash = memrchr(tidy->data + start, '/', tidy->size - start);
            buffer_truncate(tidy, slash ? (size_t)(slash - tidy->data) : start);
        } else if (step.size && !bytes_are(step, ".")) {
            buffer_append(tidy, "/", tidy->size > start);
            buffer_add(tidy, step);
        }
    }
    return true;
}

/* The #line directive replaces the empty line after the definitions, and names a file. So line
 * numbers in a log are unambiguous whether or not the driver obeys the directive. */
void request_write_source(const struct request *request, struct buffer *text)
{
    size_t size = request->definitions_size;
    if (size && size <= request->source.size) {
        buffer_append(text, request->source.data, size - 1);
        buffer_add_text(text, "#line 1 \"" NUMBERED_SOURCE_NAME "\"\n");
        buffer_add(text, bytes_after(request->source, size));
    } else {
        buffer_add(text, request->source);
    }
}

bool request_has_text(const struct request *request)
{
    return request->step != STEP_LINK && !request->is_il && !request->is_binary;
}

bool request_is_executable(const struct request *request)
{
    struct bytes rest = request->options;
    for (struct build_option option; request->step == STEP_LINK && option_next(&rest, &option);)
        if (bytes_are(option.text, "-create-library"))
            return false;
    return request->step != STEP_COMPILE;
}

struct bytes request_random_digits(const struct request *request)
{
    static const char before[] = "\n\n__constant int " RANDOM_NAME_START, after[] = " = 0;";
    const size_t count = 32, size = strlen(before) + count + strlen(after);
    const struct bytes none = {"", 0};
    if (request->step != STEP_BUILD || !request_has_text(request) || request->source.size < size)
        return none;
    struct bytes line = bytes_after(request->source, request->source.size - size);
    struct bytes digits = {line.data + strlen(before), count};
    bool matches = bytes_start_with(line, before) &&
                   bytes_are(bytes_after(line, strlen(before) + count), after);
    for (size_t i = 0; matches && i < count; i++)
        matches = isxdigit((unsigned char)digits.data[i]);
    return matches ? digits : none;
}

const char *request_kind(const struct request *request)
{
    if (request->is_binary)
        return MANIFEST_BINARY_KIND;
    if (request->step == STEP_BUILD)
        return request->is_il ? "build IL" : "build source";
    if (request->step == STEP_COMPILE)
        return request->is_il ? "compile IL" : "compile source";
    return "link";
}

void request_encode(const struct request *request, struct buffer *fields)
{
    fields_add_number(fields, TAG_STEP, request->step);
    fields_add_number(fields, TAG_IS_IL, request->is_il);
    fields_add(fields, TAG_NAME, request->name);
    fields_add(fields, request->is_binary ? TAG_BINARY : TAG_SOURCE, request->source);
    fields_add(fields, TAG_OPTIONS, request->options);
    fields_add(fields, TAG_FOLDERS, request->folders);
    fields_add(fields, TAG_PARTS, request->parts);
    if (request->has_tree)
        fields_add_number(fields, TAG_HAS_TREE, true);
    if (request->definitions_size)
        fields_add_number(fields, TAG_DEFINITIONS_SIZE, request->definitions_size);
}

struct request request_decode(struct bytes fields)
{
    struct bytes binary = fields_find(fields, TAG_BINARY);
    return (struct request){
        .step = (enum request_step)fields_find_number(fields, TAG_STEP),
        .is_il = fields_find_number(fields, TAG_IS_IL) != 0,
        .is_binary = binary.size > 0,
        .has_tree = fields_find_number(fields, TAG_HAS_TREE) != 0,
        .name = fields_find(fields, TAG_NAME),
        .source = binary.size ? binary : fields_find(fields, TAG_SOURCE),
        .options = fields_find(fields, TAG_OPTIONS),
        .folders = fields_find(fields, TAG_FOLDERS),
        .parts = fields_find(fields, TAG_PARTS),
        .definitions_size = fields_find_number(fields, TAG_DEFINITIONS_SIZE),
    };
}
