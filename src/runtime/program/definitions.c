/* Macro definitions, which behave as on a C compiler's command line whatever the driver.
 *
 * No quoting gets every text through every driver's option string, and OpenCL has no -U. So a value
 * that is more than a plain word becomes a #define line, and a -U becomes an #undef line. */
#include "runtime/program/definitions.h"

#include "base/array.h"
#include "cache/scan/lexer.h"
#include "cache/scan/option_list.h"
#include "runtime/program/options.h"

#include <stdlib.h>
#include <string.h>

/* One of the `defines`, or one option. */
struct definition_item {
    struct bytes name;       /* of the macro; empty for an option of another kind */
    struct bytes definition; /* NAME or NAME=VALUE */
    struct bytes option;     /* as written; empty for one of the `defines` */
    bool undefines;
    bool is_line;
    bool is_overridden;
};

static struct bytes name_in(struct bytes definition)
{
    struct bytes text = bytes_after(definition, bytes_start_with(definition, "\""));
    if (!text.size || (text.data[0] >= '0' && text.data[0] <= '9'))
        return bytes_of("");
    return bytes_between(text.data, lexer_skip_word(text.data, text.data + text.size));
}

static bool is_macro_head(struct bytes head, struct bytes name)
{
    return name.size && name.data == head.data &&
           (name.size == head.size ||
            (head.data[name.size] == '(' && head.data[head.size - 1] == ')'));
}

static struct bytes head_of(struct bytes definition)
{
    struct bytes head = {"", 0};
    bytes_split(&definition, '=', &head);
    return head;
}

/* Whether an option with this text could reach into those after it, or be taken for one of them.
 * OpenCL C has trigraphs, so ??/ is a backslash, and a backslash joins two lines. */
static bool disturbs_other_options(struct bytes text)
{
    size_t apostrophes = 0;
    for (size_t i = 0; i < text.size; i++)
        apostrophes += text.data[i] == '\'';
    return apostrophes % 2 || text.data[text.size - 1] == '\\' || bytes_contain(text, "?\?/") ||
           bytes_contain(text, "/*") || bytes_contain(text, "-cl-");
}

/* Appends a #define line and an empty one, which a final backslash may join to it. */
static void add_define_line(struct buffer *lines, struct bytes definition, struct error *error)
{
    struct bytes head = head_of(definition);
    struct bytes value =
        head.size < definition.size ? bytes_after(definition, head.size + 1) : bytes_of("1");
    size_t start = lines->size;
    buffer_format(lines, "#define %.*s %.*s\n", BYTES_FORMAT(head), BYTES_FORMAT(value));
    const char *end = buffer_text(lines) + lines->size;
    /* These two trigraphs move the end of a literal, and so may uncover the start of a comment. */
    bool may_open_comment = bytes_contain(definition, "/*") && (bytes_contain(definition, "?\?/") ||
                                                                bytes_contain(definition, "?\?'"));
    if (bytes_contain(definition, "\n") || bytes_contain(definition, "\r") || may_open_comment ||
        (!lines->failed && lexer_line_end(lines->data + start, end) == end))
        error_set(error, CL_INVALID_BUILD_OPTIONS,
                  "the definition of %.*s runs past the end of one line", BYTES_FORMAT(head));
    buffer_add_text(lines, "\n");
}

/* Some drivers keep an option's double quotes and some drop them, so such an option is left to the
 * driver. It must be harmless without them too. */
static void check_quoted(const struct definition_item *item, struct error *error)
{
    struct buffer bare = {0}, line = {0};
    struct bytes rest = item->definition;
    for (struct bytes piece; bytes_split(&rest, '"', &piece);)
        buffer_add(&bare, piece);
    add_define_line(&line, buffer_bytes(&bare), error);
    while (bare.size && bare.data[bare.size - 1] == ' ')
        buffer_truncate(&bare, bare.size - 1);
    if (bare.size >= 3 && strcmp(bare.data + bare.size - 3, "?\?/") == 0)
        error_set(error, CL_INVALID_BUILD_OPTIONS,
                  "the definition of %.*s runs past the end of one line", BYTES_FORMAT(item->name));
    buffer_free(&bare);
    buffer_free(&line);
}

static struct definition_item read_define(const char *define, struct error *error)
{
    struct definition_item item = {.name = name_in(bytes_of(define)),
                                   .definition = bytes_of(define)};
    if (!is_macro_head(head_of(item.definition), item.name))
        error_set(error, CL_INVALID_BUILD_OPTIONS, "the definition '%s' does not start with a name",
                  define);
    else
        item.is_line = !option_is_plain(item.definition) || disturbs_other_options(item.definition);
    return item;
}

static struct definition_item read_option(struct build_option option, struct error *error)
{
    struct definition_item item = {.definition = option.value,
                                   .option = option.text,
                                   .undefines = bytes_start_with(option.text, "-U")};
    if (option.kind != OPTION_DEFINE && !item.undefines)
        return item;
    if (item.undefines)
        option.value = bytes_after(option.text, strlen("-U"));
    item.name = name_in(option.value);
    if (item.undefines && (!item.name.size || item.name.size != option.value.size))
        error_set(error, CL_INVALID_BUILD_OPTIONS, "the option -U takes a name, not '%.*s'",
                  BYTES_FORMAT(option.value));
    else if (bytes_contain(option.value, "\""))
        check_quoted(&item, error);
    else if (is_macro_head(head_of(option.value), item.name))
        item.is_line = item.undefines || disturbs_other_options(option.value);
    return item;
}

/* By name, and then the later first. */
static int compare_items(const void *a, const void *b)
{
    const struct definition_item *first = *(struct definition_item *const *)a,
                                 *second = *(struct definition_item *const *)b;
    if (first->name.size != second->name.size)
        return first->name.size < second->name.size ? -1 : 1;
    int order = memcmp(first->name.data, second->name.data, first->name.size);
    return order ? order : (first < second) - (first > second);
}

/* Marks the definitions that a later one replaces. The compiler reads all options before any line,
 * which would change their order. So if a macro has a line, only its last definition is kept. If it
 * has only options, the compiler keeps the last by itself. */
static void mark_overridden(struct definition_item *items, size_t count, struct error *error)
{
    ARRAY(struct definition_item *) list = {0};
    for (struct definition_item *item = items; item < items + count; item++)
        if (item->name.size)
            ARRAY_PUSH(&list, item);
    struct definition_item **sorted = list.items;
    size_t total = list.count;
    if (total)
        qsort(sorted, total, sizeof *sorted, compare_items);
    for (size_t i = 0, last = 0; i < total; i++) {
        if (!bytes_equal(sorted[i]->name, sorted[last]->name))
            last = i;
        sorted[i]->is_overridden = i != last && (sorted[i]->is_line || sorted[last]->is_line);
    }
    if (list.failed)
        error_out_of_memory(error);
    ARRAY_FREE(&list);
}

void definitions_distribute(const kiln_program_options *program, struct buffer *options,
                            struct buffer *lines, struct error *error)
{
    ARRAY(struct definition_item) list = {0};
    struct buffer tidy = {0};
    for (size_t i = 0; i < program->define_count; i++)
        ARRAY_PUSH(&list, read_define(program->defines[i], error));
    options_normalize(&tidy, program->options, error);
    struct bytes rest = buffer_bytes(&tidy);
    for (struct build_option option; option_next(&rest, &option);)
        ARRAY_PUSH(&list, read_option(option, error));
    if (list.failed || tidy.failed)
        error_out_of_memory(error);

    struct definition_item *items = list.items;
    size_t count = list.count;
    if (count)
        mark_overridden(items, count, error);
    for (size_t i = 0; i < count && !error->code; i++) {
        const struct definition_item *item = &items[i];
        if (item->is_overridden)
            continue;
        if (item->undefines)
            buffer_format(lines, "#undef %.*s\n\n", BYTES_FORMAT(item->name));
        else if (item->is_line)
            add_define_line(lines, item->definition, error);
        else if (item->option.size)
            buffer_format(options, " %.*s", BYTES_FORMAT(item->option));
        else
            buffer_format(options, " -D%.*s", BYTES_FORMAT(item->definition));
    }
    ARRAY_FREE(&list);
    buffer_free(&tidy);
}
