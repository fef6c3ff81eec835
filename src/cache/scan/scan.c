/* The include scan: reading the options and each text, and following what they name. */
#include "cache/scan/scan.h"

#include "cache/scan/assembly.h"
#include "cache/scan/lexer.h"
#include "cache/scan/macros.h"
#include "cache/scan/option_list.h"
#include "cache/scan/pasting.h"
#include "cache/scan/walk.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    const struct scan_input *input;
    struct walk walk;
    struct walk_text current;
    struct buffer computed; /* of struct walk_text, which owns its line and borrows its path */
    struct macros macros;
    size_t collected;        /* how many texts have their definitions in `macros` */
    struct buffer namesakes; /* names that were not looked for on the disk, each with a NUL */
    bool searches_on;        /* a text in memory has #include_next or the like */
    bool has_raw_strings;    /* the language is C++ */
    bool pastes, has_piece;  /* there is a ##, and a word that may start a special one */
    bool has_assembly_with_macros;
};

static const char *current_name(const struct reader *reader)
{
    if (reader->current.header.size)
        return "a header in memory";
    return reader->current.path ? reader->current.path : "the source";
}

/* Returns whether the name exists in any place. */
static bool follow_include(struct reader *reader, struct bytes name, enum scan_form form)
{
    const struct scan_input *input = reader->input;
    enum scan_answer answer = input->find_header
                                  ? input->find_header(input, reader->current.header, name, form)
                                  : SCAN_ABSENT;
    if (answer == SCAN_OUT_OF_REACH)
        walk_bypass(&reader->walk, "%.*s goes too far up from the headers in memory",
                    BYTES_FORMAT(name));
    /* A file on the disk finds its own neighbours first. */
    if (reader->current.path)
        return walk_follow(&reader->walk, &reader->current, name, form);
    if (answer != SCAN_CERTAIN || reader->searches_on)
        return walk_follow(&reader->walk, &reader->current, name, form) || answer != SCAN_ABSENT;
    /* A namesake in the working folder is kept out, unless it appears during the build. */
    walk_stamp_namesake(&reader->walk, name);
    buffer_add(&reader->namesakes, name);
    buffer_append(&reader->namesakes, "", 1);
    return true;
}

/* Such a search goes past a header in memory. Where it starts depends on how its own file was
 * found, which a namesake of that file changes. So all names count on the disk too. */
static void search_on(struct reader *reader)
{
    reader->walk.searches_on = true;
    if (reader->current.path || reader->searches_on)
        return;
    reader->searches_on = true;
    for (struct bytes rest = buffer_bytes(&reader->namesakes), name;
         bytes_split(&rest, '\0', &name);)
        walk_follow(&reader->walk, &reader->current, name, SCAN_ANY_FORM);
}

static bool is_header_in_memory(const struct scan_input *input, struct bytes name)
{
    for (size_t i = 0; i < input->header_count; i++)
        if (bytes_equal(input->headers[i].name, name))
            return true;
    return false;
}

static void follow_written_name(struct reader *reader, struct bytes name)
{
    if (!follow_include(reader, name, name.data[-1] == '"' ? SCAN_QUOTED : SCAN_ANY_FORM) &&
        reader->input->has_unknown_folders && !is_header_in_memory(reader->input, name))
        walk_bypass(&reader->walk, "this driver may find %.*s in a folder of its own",
                    BYTES_FORMAT(name));
}

static void bypass_for_assembly(struct reader *reader, const char *where)
{
    reader->walk.scan->assembly_may_read_files = true;
    walk_bypass(&reader->walk, "%s has inline assembly that may read a file", where);
}

static void examine_assembly(struct reader *reader, struct bytes text)
{
    enum assembly_verdict verdict = assembly_examine(text);
    reader->has_assembly_with_macros |= verdict == ASSEMBLY_HAS_MACROS;
    if (verdict == ASSEMBLY_MAY_READ_FILES)
        bypass_for_assembly(reader, current_name(reader));
}

static void keep_computed(struct reader *reader, struct bytes line)
{
    if (BUFFER_COUNT(&reader->computed, struct walk_text) >= SCAN_MOST_FILES)
        walk_bypass(&reader->walk, "there are more than %d computed includes", SCAN_MOST_FILES);
    struct walk_text *kept = buffer_extend(&reader->computed, sizeof *kept);
    if (kept) {
        char *copy = bytes_copy(line);
        *kept = reader->current;
        kept->text = (struct bytes){copy, copy ? strlen(copy) : 0};
    }
    if (!kept || kept->text.size != line.size)
        walk_bypass(&reader->walk, "%s has a computed include that cannot be read",
                    current_name(reader));
}

static void on_finding(void *context, enum finding_kind kind, struct bytes text)
{
    struct reader *reader = context;
    if (kind == FOUND_ASSEMBLY && reader->input->assembler_reads_files)
        examine_assembly(reader, text);
    if (kind == FOUND_ASSEMBLY || !scan_is_sure(reader->walk.scan))
        return;
    if (kind == FOUND_INCLUDE)
        follow_written_name(reader, text);
    else if (kind == FOUND_PASTE)
        reader->pastes = true;
    else if (kind == FOUND_PIECE)
        reader->has_piece = true;
    else if (kind == FOUND_SEARCH_ON)
        search_on(reader);
    else if (kind == FOUND_COMPUTED)
        keep_computed(reader, text);
    else if (kind == FOUND_PATH)
        reader->walk.scan->paths_matter = true;
    else if (kind == FOUND_CLOCK)
        walk_bypass(&reader->walk, "%s uses %.*s", current_name(reader), BYTES_FORMAT(text));
    else
        walk_bypass(&reader->walk, "%s has %.*s", current_name(reader), BYTES_FORMAT(text));
}

static void on_definition(void *context, enum finding_kind kind, struct bytes text)
{
    if (kind == FOUND_DEFINE)
        macros_define(context, text);
}

static void read_options(struct reader *reader, struct bytes options, struct buffer *define_lines)
{
    struct walk *walk = &reader->walk;
    for (struct build_option option; option_next(&options, &option);) {
        if (option.kind == OPTION_UNKNOWN) {
            walk_bypass(walk, "the option %.*s may read files", BYTES_FORMAT(option.text));
        } else if (option.kind == OPTION_DEFINE) {
            option_add_definition(define_lines, option.value);
        } else if (option.kind == OPTION_INCLUDE) {
            if (!option.value.size || strchr("-=", option.value.data[0]) ||
                bytes_contain(option.value, "\"") || bytes_contain(option.value, "'") ||
                bytes_contain(option.value, "\\"))
                buffer_format(&walk->odd_folder, "%.*s ", BYTES_FORMAT(option.text));
            buffer_add(&walk->folders, option.value);
            buffer_append(&walk->folders, "", 1);
        }
        /* A driver that ignores quotes would find more options inside this one. */
        if (bytes_contain(option.value, " -"))
            buffer_format(&walk->odd_folder, "%.*s ", BYTES_FORMAT(option.text));
        walk->scan->paths_matter |= option.kind == OPTION_DEBUG;
        reader->has_raw_strings |= option.kind == OPTION_OTHER && bytes_contain(option.text, "++");
    }
}

static void queue_text(struct reader *reader, struct bytes text, struct bytes header)
{
    struct walk_text queued = {.text = text, .header = header};
    buffer_append(&reader->walk.texts, &queued, sizeof queued);
}

/* Returns the first computed include that has no certain, existing file, or NULL. */
static const struct walk_text *expand_computed(struct reader *reader)
{
    const struct walk_text *unresolved = NULL;
    for (size_t i = 0; i < BUFFER_COUNT(&reader->computed, struct walk_text); i++) {
        const struct walk_text *line = &BUFFER_ITEMS(&reader->computed, struct walk_text)[i];
        struct buffer names = {0};
        bool sure = macros_expand(&reader->macros, line->text, &names), exists = false;
        reader->current = *line;
        struct bytes rest = buffer_bytes(&names);
        for (struct bytes name;
             sure && scan_is_sure(reader->walk.scan) && bytes_split(&rest, '\0', &name);)
            exists |= follow_include(reader, name, SCAN_ANY_FORM);
        buffer_free(&names);
        if (!sure)
            return line;
        if (!exists && !unresolved)
            unresolved = line;
    }
    return unresolved;
}

static void collect_definitions(struct reader *reader)
{
    const struct lexer_listener collector = {on_definition, &reader->macros, true};
    const struct buffer *texts = &reader->walk.texts;
    for (; reader->collected < BUFFER_COUNT(texts, struct walk_text); reader->collected++)
        lexer_read(BUFFER_ITEMS(texts, struct walk_text)[reader->collected].text, &collector);
}

/* A computed include can bring in headers whose macros change what the others expand to, so the
 * two steps alternate until neither finds a new file. */
static void read_everything(struct reader *reader)
{
    const struct lexer_listener finder = {on_finding, reader, false};
    struct walk *walk = &reader->walk;
    const struct walk_text *unresolved = NULL;
    size_t read = 0;
    while (read < BUFFER_COUNT(&walk->texts, struct walk_text) && scan_is_sure(walk->scan)) {
        reader->current = BUFFER_ITEMS(&walk->texts, struct walk_text)[read++];
        if (reader->has_raw_strings && bytes_contain(reader->current.text, "R\""))
            walk_bypass(walk, "%s may have a raw string", current_name(reader));
        lexer_read(reader->current.text, &finder);
        if (read == BUFFER_COUNT(&walk->texts, struct walk_text) && reader->computed.size) {
            collect_definitions(reader);
            unresolved = expand_computed(reader);
        }
    }
    if (unresolved && scan_is_sure(walk->scan))
        walk_bypass(walk, "cannot tell which file '#include %.*s' names",
                    BYTES_FORMAT(unresolved->text));
}

static void look_for_pasted_words(struct reader *reader)
{
    struct walk *walk = &reader->walk;
    struct pasting pasting = {0};
    collect_definitions(reader);
    for (size_t i = 0; i < BUFFER_COUNT(&walk->texts, struct walk_text); i++)
        pasting_add_pieces(&pasting, &reader->macros,
                           BUFFER_ITEMS(&walk->texts, struct walk_text)[i].text);
    for (size_t i = 0; lexer_special_words[i].text; i++) {
        enum finding_kind kind = lexer_special_words[i].kind;
        if (!pasting_can_make(&pasting, i))
            continue;
        if (kind == FOUND_PATH)
            walk->scan->paths_matter = true;
        else if (kind == FOUND_ASSEMBLY)
            reader->has_assembly_with_macros |= reader->input->assembler_reads_files;
        else
            walk_bypass(walk, "## may put together %s", lexer_special_words[i].text);
    }
}

/* What no single text shows. */
static void examine_texts_together(struct reader *reader)
{
    const struct buffer *texts = &reader->walk.texts;
    if (reader->pastes && reader->has_piece)
        look_for_pasted_words(reader);
    for (size_t i = 0; i < BUFFER_COUNT(texts, struct walk_text); i++)
        if (reader->has_assembly_with_macros &&
            assembly_is_mentioned(BUFFER_ITEMS(texts, struct walk_text)[i].text))
            bypass_for_assembly(reader, "a macro");
}

static void free_reader(struct reader *reader)
{
    for (size_t i = 0; i < BUFFER_COUNT(&reader->computed, struct walk_text); i++)
        free((char *)BUFFER_ITEMS(&reader->computed, struct walk_text)[i].text.data);
    buffer_free(&reader->computed);
    buffer_free(&reader->namesakes);
    macros_free(&reader->macros);
    walk_free(&reader->walk);
}

void scan_run(struct scan *scan, const struct scan_input *input)
{
    struct reader reader = {input, .walk = {.scan = scan, .input = input}};
    struct walk *walk = &reader.walk;
    struct buffer define_lines = {0};
    buffer_add(&walk->folders, input->folders);
    read_options(&reader, input->options, &define_lines);
    read_options(&reader, input->driver_options, &define_lines);

    queue_text(&reader, input->source, bytes_of(""));
    /* One at a time, so that a comment left open in one value cannot hide the next. */
    struct bytes rest = buffer_bytes(&define_lines);
    for (struct bytes line; bytes_split(&rest, '\n', &line);)
        if (line.size)
            queue_text(&reader, line, bytes_of(""));
    for (size_t i = 0; i < input->header_count; i++)
        queue_text(&reader, input->headers[i].text, input->headers[i].name);
    read_everything(&reader);
    examine_texts_together(&reader);

    if (scan->includes.failed || scan->stamps.failed || define_lines.failed ||
        walk->folders.failed || walk->texts.failed || walk->odd_folder.failed ||
        reader.namesakes.failed || scan->tried_paths.failed || scan->files.failed ||
        scan->ambiguous_names.failed) {
        scan->includes.failed = false;
        walk_bypass(walk, "out of memory");
    }
    free_reader(&reader);
    buffer_free(&define_lines);
}

void scan_free(struct scan *scan)
{
    buffer_free(&scan->includes);
    buffer_free(&scan->stamps);
    buffer_free(&scan->bypass_reason);
    buffer_free(&scan->files);
    buffer_free(&scan->tried_paths);
    buffer_free(&scan->ambiguous_names);
}

static void on_any_file(void *context, enum finding_kind kind, struct bytes text)
{
    (void)text;
    *(bool *)context |= kind == FOUND_INCLUDE || kind == FOUND_COMPUTED || kind == FOUND_UNCERTAIN;
}

bool scan_source_looks_for_files(struct bytes source)
{
    bool looks = false;
    lexer_read(source, &(struct lexer_listener){on_any_file, &looks, false});
    return looks;
}
