/* Expanding computed includes. This is the part of a preprocessor that paths need. Whatever has
 * subtler rules (pasting, variadics, recursion, spaces inside a quoted argument) is refused. */
#include "cache/scan/macros.h"

#include "base/table.h"
#include "cache/format/fields.h"
#include "cache/scan/lexer.h"

#include <stdlib.h>

enum {
    MOST_PARAMETERS = 16,
    MOST_CHOICES = 32, /* macros in one expansion */
    MOST_COMBINATIONS = 1024,
    MOST_WORK = 16 << 20,
    DEEPEST = 64,
    LONGEST_TEXT = 16384
};

/* Stands between pieces of an expansion, so that two tokens are never read as one. */
#define SEPARATOR "\1"

struct macro {
    UT_hash_handle hh;
    char *name;
    struct buffer definitions; /* fields; each is what follows the name */
    size_t definition_count;
    bool active;
};

struct expansion {
    struct macros *macros;
    struct {
        struct macro *macro;
        size_t pick; /* a definition's index; their count means undefined */
    } choices[MOST_CHOICES];
    size_t choice_count;
    size_t depth;
    bool unsure;
};

struct macro_arguments {
    struct bytes items[MOST_PARAMETERS];
    size_t count;
};

/* The limit on work is for all lines together, since a few macros can make every line costly. */
static void count_work(struct expansion *expansion, size_t bytes)
{
    expansion->macros->work += bytes + 1;
    expansion->unsure |= expansion->macros->work > MOST_WORK;
}

static struct macro *find(const struct macros *macros, struct bytes name)
{
    struct macro *macro = NULL;
    HASH_FIND(hh, macros->table, name.data, name.size, macro);
    return macro;
}

static struct macro *find_or_add(struct macros *macros, struct bytes name)
{
    struct macro *macro = find(macros, name);
    if (macro || !(macro = calloc(1, sizeof *macro)))
        return macro;
    if ((macro->name = bytes_copy(name)))
        HASH_ADD_KEYPTR(hh, macros->table, macro->name, name.size, macro);
    if (TABLE_ADDED(macro))
        return macro;
    free(macro->name);
    free(macro);
    return NULL;
}

void macros_define(struct macros *macros, struct bytes line)
{
    const char *end = lexer_line_end(line.data, line.data + line.size);
    const char *start = lexer_skip_blanks(line.data, end), *after = lexer_skip_word(start, end);
    struct macro *macro = find_or_add(macros, bytes_between(start, after));
    if (macro) {
        fields_add(&macro->definitions, 0, bytes_between(after, end));
        macro->definition_count++;
    }
    macros->failed |= !macro || macro->definitions.failed;
}

bool macros_have(const struct macros *macros, struct bytes name)
{
    return macros->failed || find(macros, name);
}

void macros_free(struct macros *macros)
{
    struct macro *macro = macros->table;
    HASH_CLEAR(hh, macros->table);
    for (struct macro *next; macro; macro = next) {
        next = macro->hh.next;
        buffer_free(&macro->definitions);
        free(macro->name);
        free(macro);
    }
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* A run of blanks and comments counts as one token. */
static struct bytes next_token(struct bytes *rest)
{
    const char *at = rest->data, *end = at + rest->size, *after = lexer_skip_blanks(at, end);
    if (after == at && (*at == '"' || *at == '\''))
        after = lexer_skip_literal(at, end);
    else if (after == at && is_digit(*at))
        while (after < end && (lexer_is_word_character(*after) || *after == '.' ||
                               ((*after == '-' || *after == '+') && strchr("eEpP", after[-1]))))
            after++;
    else if (after == at)
        after = lexer_is_word_character(*at) ? lexer_skip_word(at, end) : at + 1;
    *rest = bytes_between(after, end);
    return bytes_between(at, after);
}

static bool is_space(struct bytes token)
{
    return token.data[0] == SEPARATOR[0] ||
           lexer_skip_blanks(token.data, token.data + token.size) != token.data;
}

static struct bytes trim(struct bytes text)
{
    const char *start = NULL, *end = NULL;
    while (text.size) {
        struct bytes token = next_token(&text);
        if (!is_space(token)) {
            start = start ? start : token.data;
            end = text.data;
        }
    }
    return start ? bytes_between(start, end) : text;
}

/* Takes "(a, b)" off the start of `rest`. */
static bool read_list(struct bytes *rest, struct macro_arguments *list)
{
    const char *start = rest->data + 1;
    list->count = 0;
    for (size_t depth = 0; rest->size && list->count < MOST_PARAMETERS;) {
        struct bytes token = next_token(rest);
        depth += bytes_are(token, "(");
        depth -= bytes_are(token, ")");
        if (depth == 0 || (depth == 1 && bytes_are(token, ","))) {
            list->items[list->count++] = trim(bytes_between(start, token.data));
            start = rest->data;
        }
        if (depth == 0)
            return true;
    }
    return false;
}

/* Whether the macro is defined in the current combination, and as what. */
static bool pick_definition(struct expansion *expansion, struct macro *macro, struct bytes *text)
{
    size_t i = 0;
    while (i < expansion->choice_count && expansion->choices[i].macro != macro)
        i++;
    if (i == MOST_CHOICES) {
        expansion->unsure = true;
        return false;
    }
    if (i == expansion->choice_count) {
        expansion->choices[expansion->choice_count++].macro = macro;
        expansion->choices[i].pick = 0;
    }
    count_work(expansion, expansion->choices[i].pick);
    struct bytes rest = buffer_bytes(&macro->definitions);
    for (size_t index = 0; fields_next_tagged(&rest, 0, text); index++)
        if (index == expansion->choices[i].pick)
            return true;
    return false;
}

static bool next_combination(struct expansion *expansion)
{
    for (; expansion->choice_count; expansion->choice_count--) {
        size_t last = expansion->choice_count - 1;
        if (++expansion->choices[last].pick <= expansion->choices[last].macro->definition_count)
            return true;
    }
    return false;
}

static void add_without_separators(struct buffer *out, struct bytes text)
{
    for (struct bytes piece; bytes_split(&text, SEPARATOR[0], &piece);)
        buffer_add(out, piece);
}

static void add_quoted(struct expansion *expansion, struct bytes argument, struct buffer *out)
{
    count_work(expansion, argument.size);
    for (struct bytes rest = argument; rest.size;) {
        struct bytes token = next_token(&rest);
        if (token.data[0] != SEPARATOR[0] && (is_space(token) || strchr("\"'\\", token.data[0])))
            expansion->unsure = true;
    }
    buffer_add_text(out, "\"");
    add_without_separators(out, argument);
    buffer_add_text(out, "\"");
}

static void expand(struct expansion *expansion, struct bytes text, struct buffer *out);

static void substitute(struct expansion *expansion, struct bytes body,
                       const struct macro_arguments *names, const struct macro_arguments *arguments,
                       struct buffer *out)
{
    for (bool quoting = false; body.size && !expansion->unsure;) {
        struct bytes token = next_token(&body);
        size_t index = 0;
        while (index < names->count && !bytes_equal(names->items[index], token))
            index++;
        if (bytes_are(token, "#") || (quoting && is_space(token))) {
            quoting = true;
            continue;
        }
        if (index == names->count)
            buffer_add(out, token);
        else if (quoting)
            add_quoted(expansion, arguments->items[index], out);
        else
            expand(expansion, arguments->items[index], out);
        expansion->unsure |= (quoting && index == names->count) || out->size > LONGEST_TEXT;
        quoting = false;
    }
}

/* Replaces a use of `macro`, whose arguments, if it takes any, begin `rest`. */
static void replace(struct expansion *expansion, struct macro *macro, struct bytes definition,
                    struct bytes *rest, struct buffer *out)
{
    struct macro_arguments names = {0}, arguments = {0};
    count_work(expansion, definition.size + rest->size);
    expansion->unsure |= macro->active || definition.size > LONGEST_TEXT ||
                         bytes_contain(definition, "##") || bytes_contain(definition, "%:") ||
                         bytes_contain(definition, "...");
    if (!expansion->unsure && bytes_start_with(definition, "(")) {
        /* Without a bracket here, one could still come from whatever encloses this text. */
        *rest = trim(*rest);
        expansion->unsure |= !bytes_start_with(*rest, "(") || !read_list(&definition, &names) ||
                             !read_list(rest, &arguments) || names.count != arguments.count;
    }
    if (expansion->unsure)
        return;
    struct buffer replaced = {0};
    substitute(expansion, trim(definition), &names, &arguments, &replaced);
    macro->active = true;
    expand(expansion, buffer_bytes(&replaced), out);
    macro->active = false;
    expansion->unsure |= replaced.failed;
    buffer_free(&replaced);
}

/* Such a name may be one of the compiler's own macros, whose value is unknown here. */
static bool is_reserved(struct bytes word)
{
    return bytes_start_with_any(word, (const char *const[]){"__", "CL_", "cl_", NULL}) ||
           (word.size > 1 && word.data[0] == '_' && word.data[1] >= 'A' && word.data[1] <= 'Z');
}

static void expand(struct expansion *expansion, struct bytes text, struct buffer *out)
{
    count_work(expansion, text.size);
    expansion->unsure |= ++expansion->depth > DEEPEST;
    buffer_add_text(out, SEPARATOR);
    while (text.size && !expansion->unsure) {
        struct bytes token = next_token(&text), definition;
        struct macro *macro = find(expansion->macros, token);
        if (macro && pick_definition(expansion, macro, &definition))
            replace(expansion, macro, definition, &text, out);
        else
            buffer_add(out, token);
        expansion->unsure |= (!macro && is_reserved(token)) || out->size > LONGEST_TEXT;
    }
    buffer_add_text(out, SEPARATOR);
    expansion->depth--;
}

/* A result that does not begin like a name is an error to the compiler, so it reads no file. */
static void add_name(struct expansion *expansion, struct bytes result, struct buffer *names)
{
    result = trim(result);
    if (!result.size || (result.data[0] != '"' && result.data[0] != '<'))
        return;
    const char *after = lexer_skip_literal(result.data, result.data + result.size);
    if (after - result.data < 2)
        return;
    struct bytes name = bytes_between(result.data + 1, after - 1);
    for (struct bytes rest = name; result.data[0] == '<' && rest.size;) {
        struct bytes token = next_token(&rest);
        expansion->unsure |= token.data[0] != SEPARATOR[0] && is_space(token);
    }
    add_without_separators(names, name);
    buffer_append(names, "", 1);
}

bool macros_expand(struct macros *macros, struct bytes line, struct buffer *names)
{
    struct expansion expansion = {.macros = macros,
                                  .unsure = macros->failed || line.size > LONGEST_TEXT};
    struct buffer result = {0};
    size_t combinations = 0;
    do {
        buffer_truncate(&result, 0);
        expand(&expansion, line, &result);
        add_name(&expansion, buffer_bytes(&result), names);
        expansion.unsure |= result.failed || ++combinations > MOST_COMBINATIONS;
    } while (!expansion.unsure && next_combination(&expansion));
    buffer_free(&result);
    return !expansion.unsure && !names->failed;
}
