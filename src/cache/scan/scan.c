/* The include scan: reading the options and each text, and following what they name. */
#include "cache/scan/scan.h"

#include "cache/scan/assembly.h"
#include "cache/scan/lexer.h"
#include "cache/scan/macros.h"
#include "cache/scan/option_scan.h"
#include "cache/scan/pasting.h"
#include "cache/scan/walk.h"

#include <stdlib.h>
#include <string.h>

struct scanner {
    const struct scan_input *input;
    struct walk walk;
    struct option_findings options;
    struct walk_text current;
    walk_text_list computed; /* includes with macros; they own their text, not their path */
    struct macros macros;
    size_t collected;            /* how many texts have their definitions in `macros` */
    struct buffer skipped_names; /* names that were not looked for on the disk, each with a NUL */
    bool has_include_next;       /* a text in memory has #include_next or the like */
    bool pastes, has_piece;      /* there is a ##, and a word that may start a special one */
    bool has_assembly_with_macros;
};

static const char *current_name(const struct scanner *scanner)
{
    if (scanner->current.header.size)
        return "a header in memory";
    return scanner->current.path ? scanner->current.path : "the source";
}

/* Returns whether the name exists in any place. */
static bool follow_include(struct scanner *scanner, struct bytes name, enum scan_form form)
{
    const struct scan_input *input = scanner->input;
    enum scan_answer answer = input->find_header
                                  ? input->find_header(input, scanner->current.header, name, form)
                                  : SCAN_ABSENT;
    if (answer == SCAN_OUT_OF_REACH)
        walk_bypass(&scanner->walk, "%.*s goes too far up from the headers in memory",
                    BYTES_FORMAT(name));
    /* A file on the disk finds its own neighbours first. */
    if (scanner->current.path)
        return walk_follow(&scanner->walk, &scanner->current, name, form);
    if (answer != SCAN_CERTAIN || scanner->has_include_next)
        return walk_follow(&scanner->walk, &scanner->current, name, form) || answer != SCAN_ABSENT;
    /* The build keeps a file of this name in the working folder from being used, but cannot if it
     * appears while the compiler runs. The stamp shows that. */
    walk_stamp_working_folder(&scanner->walk, name);
    buffer_add(&scanner->skipped_names, name);
    buffer_append(&scanner->skipped_names, "", 1);
    return true;
}

/* Handles #include_next, which can skip a header in memory and reach the disk. Where it starts
 * depends on how its own file was found, which a file of the same name on the disk changes. So from
 * here on all names are looked up on the disk too, and so are those that were skipped. */
static void note_include_next(struct scanner *scanner)
{
    scanner->walk.has_include_next = true;
    if (scanner->current.path || scanner->has_include_next)
        return;
    scanner->has_include_next = true;
    for (struct bytes rest = buffer_bytes(&scanner->skipped_names), name;
         bytes_split(&rest, '\0', &name);)
        walk_follow(&scanner->walk, &scanner->current, name, SCAN_ANY_FORM);
}

static bool is_header_in_memory(const struct scan_input *input, struct bytes name)
{
    for (size_t i = 0; i < input->header_count; i++)
        if (bytes_equal(input->headers[i].name, name))
            return true;
    return false;
}

static void follow_written_name(struct scanner *scanner, struct bytes name)
{
    if (!follow_include(scanner, name, name.data[-1] == '"' ? SCAN_QUOTED : SCAN_ANY_FORM) &&
        scanner->input->has_unknown_folders && !is_header_in_memory(scanner->input, name))
        walk_bypass(&scanner->walk, "this driver may find %.*s in a folder of its own",
                    BYTES_FORMAT(name));
}

static void bypass_for_assembly(struct scanner *scanner, const char *where)
{
    scanner->walk.scan->assembly_may_read_files = true;
    walk_bypass(&scanner->walk, "%s has inline assembly that may read a file", where);
}

static void examine_assembly(struct scanner *scanner, struct bytes text)
{
    enum assembly_verdict verdict = assembly_examine(text);
    scanner->has_assembly_with_macros |= verdict == ASSEMBLY_HAS_MACROS;
    if (verdict == ASSEMBLY_MAY_READ_FILES)
        bypass_for_assembly(scanner, current_name(scanner));
}

static void keep_computed(struct scanner *scanner, struct bytes line)
{
    if (scanner->computed.count >= SCAN_MOST_FILES)
        walk_bypass(&scanner->walk, "there are more than %d computed includes", SCAN_MOST_FILES);
    char *copy = bytes_copy(line);
    struct walk_text kept = scanner->current;
    kept.text = bytes_of(copy);
    if (!copy || kept.text.size != line.size || !ARRAY_PUSH(&scanner->computed, kept)) {
        free(copy);
        walk_bypass(&scanner->walk, "%s has a computed include that cannot be read",
                    current_name(scanner));
    }
}

static void on_finding(void *context, enum finding_kind kind, struct bytes text)
{
    struct scanner *scanner = context;
    if (kind == FOUND_ASSEMBLY && scanner->input->assembler_reads_files)
        examine_assembly(scanner, text);
    if (kind == FOUND_ASSEMBLY || !scan_is_sure(scanner->walk.scan))
        return;
    if (kind == FOUND_INCLUDE)
        follow_written_name(scanner, text);
    else if (kind == FOUND_PASTE)
        scanner->pastes = true;
    else if (kind == FOUND_PIECE)
        scanner->has_piece = true;
    else if (kind == FOUND_INCLUDE_NEXT)
        note_include_next(scanner);
    else if (kind == FOUND_COMPUTED)
        keep_computed(scanner, text);
    else if (kind == FOUND_PATH)
        scanner->walk.scan->paths_matter = true;
    else if (kind == FOUND_CLOCK)
        walk_bypass(&scanner->walk, "%s uses %.*s", current_name(scanner), BYTES_FORMAT(text));
    else
        walk_bypass(&scanner->walk, "%s has %.*s", current_name(scanner), BYTES_FORMAT(text));
}

static void on_definition(void *context, enum finding_kind kind, struct bytes text)
{
    if (kind == FOUND_DEFINE)
        macros_define(context, text);
}

static void queue_text(struct scanner *scanner, struct bytes text, struct bytes header)
{
    ARRAY_PUSH(&scanner->walk.texts, (struct walk_text){.text = text, .header = header});
}

/* Returns the first computed include that has no certain, existing file, or NULL. */
static const struct walk_text *expand_computed(struct scanner *scanner)
{
    const struct walk_text *unresolved = NULL;
    for (size_t i = 0; i < scanner->computed.count; i++) {
        const struct walk_text *line = &scanner->computed.items[i];
        struct buffer names = {0};
        bool sure = macros_expand(&scanner->macros, line->text, &names), exists = false;
        scanner->current = *line;
        struct bytes rest = buffer_bytes(&names);
        for (struct bytes name;
             sure && scan_is_sure(scanner->walk.scan) && bytes_split(&rest, '\0', &name);)
            exists |= follow_include(scanner, name, SCAN_ANY_FORM);
        buffer_free(&names);
        if (!sure)
            return line;
        if (!exists && !unresolved)
            unresolved = line;
    }
    return unresolved;
}

static void collect_definitions(struct scanner *scanner)
{
    const struct lexer_listener collector = {on_definition, &scanner->macros, true};
    const walk_text_list *texts = &scanner->walk.texts;
    for (; scanner->collected < texts->count; scanner->collected++)
        lexer_read(texts->items[scanner->collected].text, &collector);
}

/* A computed include can bring in headers whose macros change what the others expand to, so the
 * two steps alternate until neither finds a new file. */
static void read_everything(struct scanner *scanner)
{
    const struct lexer_listener finder = {on_finding, scanner, false};
    struct walk *walk = &scanner->walk;
    const struct walk_text *unresolved = NULL;
    size_t read = 0;
    while (read < walk->texts.count && scan_is_sure(walk->scan)) {
        scanner->current = walk->texts.items[read++];
        if (scanner->options.has_raw_strings && bytes_contain(scanner->current.text, "R\""))
            walk_bypass(walk, "%s may have a raw string", current_name(scanner));
        lexer_read(scanner->current.text, &finder);
        if (read == walk->texts.count && scanner->computed.count) {
            collect_definitions(scanner);
            unresolved = expand_computed(scanner);
        }
    }
    if (unresolved && scan_is_sure(walk->scan))
        walk_bypass(walk, "cannot tell which file '#include %.*s' names",
                    BYTES_FORMAT(unresolved->text));
}

static void look_for_pasted_words(struct scanner *scanner)
{
    struct walk *walk = &scanner->walk;
    struct pasting pasting = {0};
    collect_definitions(scanner);
    for (size_t i = 0; i < walk->texts.count; i++)
        pasting_add_pieces(&pasting, &scanner->macros, walk->texts.items[i].text);
    for (size_t i = 0; lexer_special_words[i].text; i++) {
        enum finding_kind kind = lexer_special_words[i].kind;
        if (!pasting_can_make(&pasting, i))
            continue;
        if (kind == FOUND_PATH)
            walk->scan->paths_matter = true;
        else if (kind == FOUND_ASSEMBLY)
            scanner->has_assembly_with_macros |= scanner->input->assembler_reads_files;
        else
            walk_bypass(walk, "## may put together %s", lexer_special_words[i].text);
    }
}

/* Checks for what macros could put together from several texts. */
static void examine_texts_together(struct scanner *scanner)
{
    const walk_text_list *texts = &scanner->walk.texts;
    if (scanner->pastes && scanner->has_piece)
        look_for_pasted_words(scanner);
    for (size_t i = 0; i < texts->count; i++)
        if (scanner->has_assembly_with_macros && assembly_is_mentioned(texts->items[i].text))
            bypass_for_assembly(scanner, "a macro");
}

static size_t count_word(struct bytes text, const char *word)
{
    size_t count = 0, size = strlen(word);
    for (const char *at; text.size && (at = memmem(text.data, text.size, word, size)); count++)
        text = bytes_between(at + size, text.data + text.size);
    return count;
}

static void free_scanner(struct scanner *scanner)
{
    for (size_t i = 0; i < scanner->computed.count; i++)
        free((char *)scanner->computed.items[i].text.data);
    ARRAY_FREE(&scanner->computed);
    buffer_free(&scanner->skipped_names);
    buffer_free(&scanner->options.define_lines);
    buffer_free(&scanner->options.stray_words);
    macros_free(&scanner->macros);
    walk_free(&scanner->walk);
}

void scan_run(struct scan *scan, const struct scan_input *input)
{
    struct scanner scanner = {input, .walk = {.scan = scan, .input = input}};
    struct walk *walk = &scanner.walk;
    buffer_add(&walk->folders, input->folders);
    option_scan(walk, input->options, &scanner.options);
    option_scan(walk, input->driver_options, &scanner.options);

    queue_text(&scanner, input->source, bytes_of(""));
    /* One at a time, so that a comment left open in one value cannot hide the next. */
    struct bytes rest = buffer_bytes(&scanner.options.define_lines);
    for (struct bytes line; bytes_split(&rest, '\n', &line);)
        if (line.size)
            queue_text(&scanner, line, bytes_of(""));
    for (size_t i = 0; i < input->header_count; i++)
        queue_text(&scanner, input->headers[i].text, input->headers[i].name);
    rest = buffer_bytes(&scanner.options.stray_words);
    for (struct bytes word; bytes_split(&rest, '\0', &word);)
        walk_follow(walk, &scanner.current, word, SCAN_ANY_FORM);
    read_everything(&scanner);
    examine_texts_together(&scanner);
    scan->spelling_matters = walk->has_doubtful_folders && scan->includes.size;
    for (size_t i = 0; input->sought_word && i < walk->texts.count; i++)
        scan->sought_word_count += count_word(walk->texts.items[i].text, input->sought_word);

    if (scan->includes.failed || scan->stamps.failed || scanner.options.define_lines.failed ||
        scanner.options.stray_words.failed || walk->folders.failed || walk->texts.failed ||
        walk->ambiguous_option.failed || scanner.skipped_names.failed || scan->tried_paths.failed ||
        scan->files.failed || scan->ambiguous_names.failed) {
        scan->includes.failed = false;
        walk_bypass(walk, "out of memory");
    }
    free_scanner(&scanner);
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
