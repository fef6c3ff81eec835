/* Finding includes, time macros and inline assembly in one text. */
#include "cache/scan/lexer.h"

#include <string.h>

struct lexer {
    const char *start;
    const char *end;
    const char *define_end; /* of the latest #define */
    const char *raw_end;    /* of the latest line that was read as raw text */
    const struct lexer_listener *listener;
};

static void report(const struct lexer *lexer, enum finding_kind kind, struct bytes text)
{
    lexer->listener->found(lexer->listener->context, kind, text);
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* Clang passes over a NUL too. */
static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\0';
}

bool lexer_is_word_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$';
}

static bool starts_with(const char *at, const char *end, char first, char second)
{
    return end - at >= 2 && at[0] == first && at[1] == second;
}

static const char *skip_block_comment(const char *at, const char *end)
{
    for (at += 3; at < end && (at = memchr(at, '/', (size_t)(end - at))); at++)
        if (at[-1] == '*')
            return at + 1;
    return end;
}

static const char *skip_to_line_end(const char *at, const char *end)
{
    while (at < end && !is_line_end(*at))
        at++;
    return at;
}

const char *lexer_skip_blanks(const char *at, const char *end)
{
    for (;;) {
        if (at < end && is_blank(*at))
            at++;
        else if (end - at > 2 && starts_with(at, end, '/', '*'))
            at = skip_block_comment(at, end);
        else
            return at;
    }
}

const char *lexer_skip_word(const char *at, const char *end)
{
    while (at < end && lexer_is_word_character(*at))
        at++;
    return at;
}

/* One that is not closed ends with its line, as the apostrophe in "#error don't" does. */
const char *lexer_skip_literal(const char *at, const char *end)
{
    char closing = (char)(*at == '<' ? '>' : *at);
    for (at++; at < end && !is_line_end(*at); at++) {
        if (*at == closing)
            return at + 1;
        if (*at == '\\' && end - at > 1 && !is_line_end(at[1]))
            at++;
    }
    return at;
}

const char *lexer_line_end(const char *at, const char *end)
{
    static const bool matters[256] = {
        ['\n'] = true, ['\r'] = true, ['/'] = true, ['"'] = true, ['\''] = true};
    while (at < end) {
        if (!matters[(unsigned char)*at]) {
            at++;
            continue;
        }
        if (is_line_end(*at) || starts_with(at, end, '/', '/'))
            break;
        if (*at == '"' || *at == '\'')
            at = lexer_skip_literal(at, end);
        else if (end - at > 2 && starts_with(at, end, '/', '*'))
            at = skip_block_comment(at, end);
        else
            at++;
    }
    return at;
}

/* The compiler takes some lines as raw text when it obeys them and as tokens when it skips them.
 * Which it does matters only if a comment would run on from there. */
static const char *skip_raw_line(struct lexer *lexer, const char *at)
{
    /* Reading on from each of many such places in one line would take quadratic time. */
    if (at < lexer->raw_end) {
        report(lexer, FOUND_UNCERTAIN, bytes_of("several odd file names or messages in one line"));
        return lexer->raw_end;
    }
    const char *end = lexer->raw_end = skip_to_line_end(at, lexer->end);
    bool open = false;
    for (; at < end; at++)
        if (starts_with(at, end, '/', '*') || starts_with(at, end, '*', '/'))
            open = *at++ == '/';
    if (open)
        report(lexer, FOUND_UNCERTAIN,
               bytes_of("a comment that opens in a message or a file name"));
    return end;
}

static const char *read_header_name(struct lexer *lexer, const char *at)
{
    at = lexer_skip_blanks(at, lexer->end);
    if (at < lexer->end && (*at == '"' || *at == '<')) {
        const char *after = lexer_skip_literal(at, lexer->end);
        if (after - at >= 2 && after[-1] == (*at == '<' ? '>' : '"')) {
            struct bytes name = bytes_between(at + 1, after - 1);
            report(lexer, FOUND_INCLUDE, name);
            bool has_tokens = bytes_contain(name, "/*") || bytes_contain(name, "//") ||
                              bytes_contain(name, "'") || bytes_contain(name, "\"");
            if (*at == '<' && has_tokens)
                skip_raw_line(lexer, at);
            return after;
        }
    }
    const char *end = lexer_line_end(at, lexer->end);
    report(lexer, FOUND_COMPUTED, bytes_between(at, end));
    return end;
}

/* `at` follows the '#'. */
static const char *read_directive(struct lexer *lexer, const char *at)
{
    /* Inside a definition, '#' quotes a parameter. */
    if (at <= lexer->define_end)
        return at;
    at = lexer_skip_blanks(at, lexer->end);
    const char *after = lexer_skip_word(at, lexer->end);
    struct bytes name = bytes_between(at, after);
    if (bytes_are(name, "define")) {
        lexer->define_end = lexer_line_end(after, lexer->end);
        if (lexer->listener->wants_defines)
            report(lexer, FOUND_DEFINE, bytes_between(after, lexer->define_end));
        return after;
    }
    if (bytes_are(name, "include_next"))
        report(lexer, FOUND_INCLUDE_NEXT, name);
    if (bytes_are(name, "include") || bytes_are(name, "include_next") ||
        bytes_are(name, "import") || bytes_are(name, "embed"))
        return read_header_name(lexer, after);
    if (bytes_are(name, "error") || bytes_are(name, "warning"))
        return skip_raw_line(lexer, after);
    if (bytes_are(name, "pragma") &&
        bytes_start_with(bytes_between(lexer_skip_blanks(after, lexer->end), lexer->end), "mark"))
        return skip_raw_line(lexer, after);
    /* Clang also takes Unicode's spaces for blanks. */
    if (name.size == 0 && at < lexer->end && ((unsigned char)*at >= 0x80 || *at == '\\'))
        report(lexer, FOUND_UNCERTAIN, bytes_of("a character outside ASCII after a '#'"));
    return at;
}

static bool follows_a_test_for_definition(const struct lexer *lexer, const char *at)
{
    while (at > lexer->start && (is_blank(at[-1]) || at[-1] == '('))
        at--;
    const char *start = at;
    while (start > lexer->start && lexer_is_word_character(start[-1]))
        start--;
    struct bytes word = bytes_between(start, at);
    return bytes_are(word, "defined") || bytes_are(word, "ifdef") || bytes_are(word, "ifndef");
}

static const char *read_existence_test(struct lexer *lexer, const char *at, const char *after)
{
    if (follows_a_test_for_definition(lexer, at))
        return after;
    if (bytes_are(bytes_between(at, after), "__has_include_next"))
        report(lexer, FOUND_INCLUDE_NEXT, bytes_between(at, after));
    const char *bracket = lexer_skip_blanks(after, lexer->end);
    bool has_bracket = bracket < lexer->end && *bracket == '(';
    const char *name = has_bracket ? lexer_skip_blanks(bracket + 1, lexer->end) : lexer->end;
    /* In a macro, it would look beside whichever file uses the macro. */
    if (at >= lexer->define_end && name < lexer->end && (*name == '"' || *name == '<'))
        return read_header_name(lexer, name);
    report(lexer, FOUND_UNCERTAIN, bytes_of("__has_include used with a macro"));
    return after;
}

const struct special_word lexer_special_words[] = {
    {"__DATE__", FOUND_CLOCK},        {"__TIME__", FOUND_CLOCK},
    {"__TIMESTAMP__", FOUND_CLOCK},   {"__FILE__", FOUND_PATH},
    {"__BASE_FILE__", FOUND_PATH},    {"__builtin_FILE", FOUND_PATH},
    {"__has_include", FOUND_INCLUDE}, {"__has_include_next", FOUND_INCLUDE},
    {"__has_embed", FOUND_INCLUDE},   {"__asm", FOUND_ASSEMBLY},
    {"__asm__", FOUND_ASSEMBLY},      {0}};

bool lexer_is_assembly_keyword(struct bytes word)
{
    return bytes_are(word, "asm") || bytes_are(word, "__asm") || bytes_are(word, "__asm__");
}

/* `at` begins a word, with "as" or an underscore. */
static const char *read_word(struct lexer *lexer, const char *at)
{
    const char *after = lexer_skip_word(at, lexer->end);
    struct bytes word = bytes_between(at, after);
    if (lexer_is_assembly_keyword(word)) {
        report(lexer, FOUND_ASSEMBLY, bytes_between(after, lexer->end));
        return after;
    }
    if (*at != '_' || (word.size > 2 && !strchr("DTFBbha", at[2])))
        return after;
    for (const struct special_word *special = lexer_special_words; special->text; special++) {
        if (!bytes_are(word, special->text))
            continue;
        if (special->kind == FOUND_INCLUDE)
            return read_existence_test(lexer, at, after);
        report(lexer, special->kind, word);
        return after;
    }
    for (const struct special_word *special = lexer_special_words; special->text; special++)
        if (strncmp(special->text, at, word.size) == 0)
            report(lexer, FOUND_PIECE, word);
    return after;
}

static const char *skip_comment_or_slash(const char *at, const char *end)
{
    if (starts_with(at, end, '/', '/'))
        return skip_to_line_end(at, end);
    return end - at > 2 && at[1] == '*' ? skip_block_comment(at, end) : at + 1;
}

const char *lexer_skip_space(const char *at, const char *end)
{
    for (;;) {
        at = lexer_skip_blanks(at, end);
        if (starts_with(at, end, '/', '/'))
            at = skip_to_line_end(at, end);
        if (at == end || !is_line_end(*at))
            return at;
        at++;
    }
}

static const char *read_hash(struct lexer *lexer, const char *after)
{
    if (after < lexer->end && (*after == '#' || starts_with(after, lexer->end, '%', ':')))
        report(lexer, FOUND_PASTE, bytes_of("##"));
    return read_directive(lexer, after);
}

static const char *read_token(struct lexer *lexer, const char *at)
{
    const char *end = lexer->end;
    switch (*at) {
    case '/':
        return skip_comment_or_slash(at, end);
    case '#':
        return read_hash(lexer, at + 1);
    case '%':
        return starts_with(at, end, '%', ':') ? read_hash(lexer, at + 2) : at + 1;
    case '_':
    case 'a':
        return at == lexer->start || !lexer_is_word_character(at[-1]) ? read_word(lexer, at)
                                                                      : at + 1;
    default:
        return lexer_skip_literal(at, end);
    }
}

/* A character begins something of interest if its bits and the next one's have one in common. Most
 * slashes and underscores do not, and so cost no mispredicted branch. */
enum {
    ALONE = 1,
    COMMENT = 2,
    UNDERSCORE = 4, /* before another, or before what can follow an operand of ## */
    DIGRAPH = 8,
    ASSEMBLY = 16
};

static const char *next_of_interest(const char *at, const char *end)
{
    static const unsigned char first[256] = {
        ['#'] = ALONE,      ['"'] = ALONE,   ['\''] = ALONE,  ['/'] = COMMENT,
        ['_'] = UNDERSCORE, ['%'] = DIGRAPH, ['a'] = ASSEMBLY};
    static const unsigned char second[256] = {
        ['/'] = COMMENT | UNDERSCORE, ['*'] = COMMENT,     [':'] = DIGRAPH,     ['s'] = ASSEMBLY,
        ['_'] = UNDERSCORE,           [' '] = UNDERSCORE,  ['\t'] = UNDERSCORE, ['\n'] = UNDERSCORE,
        ['\r'] = UNDERSCORE,          ['\f'] = UNDERSCORE, ['\v'] = UNDERSCORE, [','] = UNDERSCORE,
        [')'] = UNDERSCORE,           ['#'] = UNDERSCORE,  ['%'] = UNDERSCORE};
    for (; end - at > 1; at++)
        if (first[(unsigned char)at[0]] & (second[(unsigned char)at[1]] | ALONE))
            return at;
    return at < end && *at == '_' ? at : end;
}

typedef void text_reader(struct bytes text, const struct lexer_listener *listener);

static void read_findings(struct bytes text, const struct lexer_listener *listener)
{
    struct lexer lexer = {text.data, text.data + text.size, text.data, text.data, listener};
    for (const char *at = lexer.start; (at = next_of_interest(at, lexer.end)) < lexer.end;)
        at = read_token(&lexer, at);
}

static void read_tokens(struct bytes text, const struct lexer_listener *listener)
{
    const char *end = text.data + text.size;
    for (const char *at = text.data, *after; (at = lexer_skip_blanks(at, end)) < end; at = after) {
        if (starts_with(at, end, '/', '/')) {
            after = skip_to_line_end(at, end);
            continue;
        }
        after = *at == '"' || *at == '\'' ? lexer_skip_literal(at, end) : lexer_skip_word(at, end);
        after += after == at;
        listener->found(listener->context, FOUND_TOKEN, bytes_between(at, after));
    }
    listener->found(listener->context, FOUND_TOKEN, bytes_of("\n"));
}

/* What follows the splice that the backslash at `at` begins, or NULL if it begins none. Blanks may
 * stand before the line end, and "\n\r" is one line end just as "\r\n" is. */
static const char *skip_splice(const char *at, const char *end)
{
    for (at++; at < end && *at && is_blank(*at);)
        at++;
    if (at == end || !is_line_end(*at))
        return NULL;
    return end - at > 1 && is_line_end(at[1]) && at[1] != at[0] ? at + 2 : at + 1;
}

static bool is_whole(const struct buffer *copy, const struct lexer_listener *listener)
{
    if (copy->failed)
        listener->found(listener->context, FOUND_UNCERTAIN,
                        bytes_of("more text than fits in memory"));
    return !copy->failed;
}

static void splice_and_read(struct bytes text, const struct lexer_listener *listener,
                            text_reader *read)
{
    struct buffer spliced = {0};
    const char *end = text.data + text.size, *copied = text.data;
    for (const char *at = text.data; (at = memchr(at, '\\', (size_t)(end - at)));) {
        const char *after = skip_splice(at, end);
        if (after) {
            buffer_add(&spliced, bytes_between(copied, at));
            copied = after;
        }
        at = after ? after : at + 1;
    }
    if (copied == text.data) {
        read(text, listener);
        return;
    }
    buffer_add(&spliced, bytes_between(copied, end));
    if (is_whole(&spliced, listener))
        read(buffer_bytes(&spliced), listener);
    buffer_free(&spliced);
}

static void read_each_way(struct bytes text, const struct lexer_listener *listener,
                          text_reader *read)
{
    if (text.size == 0)
        return;
    splice_and_read(text, listener, read);

    /* OpenCL C has trigraphs and C++ for OpenCL may not, so such a text is read both ways. */
    static const char thirds[] = "=/'()!<>-", meanings[] = "#\\^[]|{}~";
    struct buffer replaced = {0};
    const char *end = text.data + text.size, *copied = text.data;
    for (const char *at = text.data; (at = memchr(at, '?', (size_t)(end - at))); at++) {
        const char *third = end - at > 2 && at[1] == '?' && at[2] ? strchr(thirds, at[2]) : NULL;
        if (third) {
            buffer_add(&replaced, bytes_between(copied, at));
            buffer_append(&replaced, &meanings[third - thirds], 1);
            copied = at + 3;
        }
    }
    if (copied != text.data) {
        buffer_add(&replaced, bytes_between(copied, end));
        if (is_whole(&replaced, listener))
            splice_and_read(buffer_bytes(&replaced), listener, read);
        buffer_free(&replaced);
    }
}

void lexer_read(struct bytes text, const struct lexer_listener *listener)
{
    read_each_way(text, listener, read_findings);
}

void lexer_read_tokens(struct bytes text, const struct lexer_listener *listener)
{
    read_each_way(text, listener, read_tokens);
}
