/* Whether inline assembly could make the assembler read a file. */
#include "cache/scan/assembly.h"

#include "cache/scan/lexer.h"

#include <string.h>

/* Stands in a template for what only the preprocessor knows. */
#define UNKNOWN "\1"

/* How much of `name` the text starts with, in any letter case and locale. */
static size_t common_start(struct bytes text, const char *name)
{
    size_t i = 0;
    while (name[i] && i < text.size && (text.data[i] | 0x20) == name[i])
        i++;
    return i;
}

/* Whether the text has the name of a directive that reads a file, to which a macro or an escape
 * could add the dot. "include" is a common word, so it counts only as a macro's argument. */
static bool has_name_without_dot(struct bytes text)
{
    static const char *const names[] = {"incbin", "(include)"};
    for (; text.size; text = bytes_after(text, 1))
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (!names[i][common_start(text, names[i])])
                return true;
    return false;
}

/* Whether the text starts with a directive's name, or with a part of it that ends a string or a
 * macro's argument. */
static bool starts_directive(struct bytes text, const char *name)
{
    size_t i = common_start(text, name);
    return !name[i] || (i < text.size && (text.data[i] == '"' || (i > 1 && text.data[i] == ')')));
}

/* The assembler's own macros can put any directive together. */
bool assembly_is_mentioned(struct bytes text)
{
    static const char *const directives[] = {"incbin", "include", "macro", "irp"};
    const char *end = text.data + text.size;
    for (const char *at = text.data; text.size && (at = memchr(at, '.', (size_t)(end - at)));) {
        at++;
        for (size_t i = 0; i < COUNT_OF(directives); i++)
            if (starts_directive(bytes_between(at, end), directives[i]))
                return true;
    }
    return has_name_without_dot(text);
}

/* Returns false for an escape that could be a letter. */
static bool add_literal(struct bytes literal, struct buffer *template)
{
    for (size_t i = 1; i + 1 < literal.size; i++) {
        char c = literal.data[i];
        if (c == '\\') {
            c = literal.data[++i];
            if (!strchr("ntr\"'\\", c))
                return false;
            c = (char)(c == 't' ? ' ' : c == 'n' || c == 'r' ? '\n' : c);
        }
        buffer_append(template, &c, 1);
    }
    return true;
}

static struct bytes next_token(struct bytes *rest)
{
    const char *at = rest->data, *end = at + rest->size;
    at = lexer_skip_space(at, end);
    const char *after = at == end    ? at
                        : *at == '"' ? lexer_skip_literal(at, end)
                                     : lexer_skip_word(at, end);
    after += after == at && at < end;
    *rest = bytes_between(after, end);
    return bytes_between(at, after);
}

/* Takes what lies between the bracket and the first colon or closing bracket. */
static bool read_template(struct bytes rest, struct buffer *template)
{
    struct bytes token = next_token(&rest);
    while (bytes_contain(token, "volatile") || bytes_are(token, "inline") ||
           bytes_are(token, "goto"))
        token = next_token(&rest);
    if (!bytes_are(token, "("))
        return false;
    for (size_t depth = 0; (token = next_token(&rest)).size && !lexer_is_assembly_keyword(token);) {
        if (!depth && (bytes_are(token, ":") || bytes_are(token, ")")))
            return !template->failed;
        depth += bytes_are(token, "(");
        depth -= bytes_are(token, ")");
        if (depth || token.data[0] != '"')
            buffer_add_text(template, UNKNOWN);
        else if (!add_literal(token, template))
            return false;
    }
    return false;
}

/* Whether the first word of every statement is either written out or left to macros, as Random123
 * leaves it. A mix of the two could spell a directive of which no text has the start. */
static bool names_its_instructions(struct bytes template)
{
    bool is_in_first_word = true, has_letters = false, has_macros = false;
    for (size_t i = 0; i < template.size && !(has_letters && has_macros); i++) {
        char c = template.data[i];
        if (c == '\n' || c == ';' || c == ':')
            is_in_first_word = true, has_letters = has_macros = false;
        else if (c == ' ' || c == '\t')
            is_in_first_word &= !has_letters && !has_macros;
        else if (is_in_first_word)
            *(c == UNKNOWN[0] ? &has_macros : &has_letters) = true;
    }
    return !(has_letters && has_macros);
}

enum assembly_verdict assembly_examine(struct bytes text)
{
    struct buffer template = {0};
    bool is_harmless = read_template(text, &template) &&
                       !assembly_is_mentioned(buffer_bytes(&template)) &&
                       names_its_instructions(buffer_bytes(&template));
    bool has_macros = bytes_contain(buffer_bytes(&template), UNKNOWN);
    buffer_free(&template);
    return !is_harmless ? ASSEMBLY_MAY_READ_FILES
           : has_macros ? ASSEMBLY_HAS_MACROS
                        : ASSEMBLY_READS_NO_FILE;
}
