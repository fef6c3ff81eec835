/* Reading build options for the include scan, in every dialect if drivers might disagree. */
#include "cache/scan/option_scan.h"

#include "cache/scan/option_dialects.h"
#include "cache/scan/option_list.h"

#include <string.h>

/* Longer options that drivers may split differently are not read in every dialect. */
#define MOST_DOUBTFUL_BYTES ((size_t)16 << 10)

static bool has_quoting(struct bytes text)
{
    return bytes_contain(text, "\"") || bytes_contain(text, "'") || bytes_contain(text, "\\");
}

static bool is_listed(const struct buffer *list, struct bytes item)
{
    for (struct bytes rest = buffer_bytes(list), known; bytes_split(&rest, '\0', &known);)
        if (bytes_equal(known, item))
            return true;
    return false;
}

static void add_item(struct buffer *list, struct bytes item)
{
    buffer_add(list, item);
    buffer_append(list, "", 1);
}

/* Returns false if the list has it already. */
static bool add_new_item(struct buffer *list, struct bytes item)
{
    bool is_new = !is_listed(list, item);
    if (is_new)
        add_item(list, item);
    return is_new;
}

static struct bytes without_outer_spaces(struct bytes text)
{
    while (bytes_start_with(text, " "))
        text = bytes_after(text, 1);
    while (text.size && text.data[text.size - 1] == ' ')
        text.size--;
    return text;
}

/* Whether a compiler might take the word for an option or a file of options. A dash by itself or
 * before a digit, as in a folder called "Copy - 2", is neither. */
static bool looks_like_option(struct bytes word)
{
    return bytes_start_with(word, "@") || (bytes_start_with(word, "-") && word.size > 1 &&
                                           !strchr("0123456789(\"' ", word.data[1]));
}

/* A compiler may take such a value for the next option, or put its system root in place of "=". */
static bool is_unclear_folder(struct bytes value)
{
    return !value.size || strchr("-=@", value.data[0]);
}

static void note_ambiguous(struct walk *walk, struct bytes text)
{
    if (!walk->ambiguous_option.size)
        buffer_add(&walk->ambiguous_option, text);
}

static void note_effects(struct walk *walk, const struct build_option *option,
                         struct option_findings *findings)
{
    walk->scan->paths_matter |= option->kind == OPTION_DEBUG;
    findings->has_raw_strings |= option->kind == OPTION_OTHER && bytes_contain(option->text, "++");
}

/* `defined` lists the values of -D that have been seen. Returns whether all words are known
 * options. */
static bool read_words(struct walk *walk, struct bytes words, struct buffer *defined,
                       struct option_findings *findings)
{
    bool is_all_known = true;
    for (struct build_option option; option_next_of_words(&words, &option);) {
        struct bytes word = bytes_of(option.text.data), folder = without_outer_spaces(option.value);
        note_effects(walk, &option, findings);
        is_all_known &= option.kind != OPTION_UNKNOWN;
        if (option.kind == OPTION_DEFINE && add_new_item(defined, option.value))
            option_add_definition(&findings->define_lines, option.value);
        if (option.kind == OPTION_UNKNOWN
                ? looks_like_option(word)
                : option.kind == OPTION_INCLUDE && is_unclear_folder(folder)) {
            note_ambiguous(walk, word);
        } else if (option.kind == OPTION_INCLUDE) {
            add_new_item(&walk->folders, option.value);
            add_new_item(&walk->folders, folder); /* PoCL 7.1 trims it */
        }
    }
    return is_all_known;
}

/* Returns whether some dialect finds only known options. */
static bool read_in_every_dialect(struct walk *walk, struct bytes options,
                                  struct option_findings *findings)
{
    struct buffer words = {0}, defined = {0};
    bool makes_sense = false;
    walk->has_doubtful_folders = true;
    for (size_t i = 0; i < option_dialect_count; i++) {
        buffer_truncate(&words, 0);
        if (option_dialect_split(i, options, &words) && !words.failed)
            makes_sense |= read_words(walk, buffer_bytes(&words), &defined, findings);
    }
    walk->folders.failed |= words.failed || defined.failed;
    buffer_free(&words);
    buffer_free(&defined);
    return makes_sense;
}

/* Whether the option may be several, to a driver that ignores quotes or ends a word at one. */
static bool may_hide_options(const struct build_option *option)
{
    return bytes_contain(option->value, " -") || bytes_contain(option->value, "\"-I");
}

/* No dialect describes what PoCL does with an open or escaped quote, or with a tab in quotes. */
static bool is_beyond_dialects(struct bytes folder)
{
    size_t quotes = 0;
    for (size_t i = 0; i < folder.size; i++) {
        if ((unsigned char)folder.data[i] < ' ')
            return true;
        quotes += folder.data[i] == '"';
    }
    return quotes % 2 || bytes_contain(folder, "\\\"");
}

/* Returns whether drivers may split the option differently, in a way that matters to the scan. */
static bool read_option(struct walk *walk, const struct build_option *option,
                        struct option_findings *findings)
{
    note_effects(walk, option, findings);
    if (option->kind == OPTION_DEFINE)
        option_add_definition(&findings->define_lines, option->value);
    if (option->kind != OPTION_INCLUDE)
        return may_hide_options(option);
    bool is_quoted = has_quoting(option->value);
    if (!option->value.size || strchr("-=", option->value.data[0]) ||
        (is_quoted && is_beyond_dialects(option->value)))
        note_ambiguous(walk, option->text);
    add_item(&walk->folders, option->value);
    return is_quoted;
}

void option_scan(struct walk *walk, struct bytes options, struct option_findings *findings)
{
    bool is_doubtful = false;
    struct bytes rest = options, unknown = {"", 0};
    for (struct build_option option; option_next(&rest, &option);) {
        is_doubtful |= read_option(walk, &option, findings);
        if (option.kind != OPTION_UNKNOWN)
            continue;
        /* It may be the rest of a folder, as in -Imy\ kernels, or an option in quotes. */
        if (looks_like_option(option.text) || !has_quoting(options))
            walk_bypass(walk, "the option %.*s may read files", BYTES_FORMAT(option.text));
        add_item(&findings->stray_words, option.text);
        unknown = option.text;
    }
    if (!scan_is_sure(walk->scan) || (!is_doubtful && !unknown.size))
        return;
    bool makes_sense = false;
    if (options.size > MOST_DOUBTFUL_BYTES)
        note_ambiguous(walk, bytes_of("string, which is too long to read in every way"));
    else
        makes_sense = read_in_every_dialect(walk, options, findings);
    if (unknown.size && (!makes_sense || walk->ambiguous_option.size))
        walk_bypass(walk, "the option %.*s may read files", BYTES_FORMAT(unknown));
}
