/* Reading a user's OpenCL C for how it uses its variables. */
#include "algo/primitives/expression.h"

#include "base/ascii.h"

#include <ctype.h>
#include <string.h>

static const char *const assignments[] = {
    "<<=", ">>=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "++", "--", NULL};
static const char *const other_pairs[] = {"==", "!=", "<=", ">=", "&&", "->", NULL};

static bool is_word_letter(char letter)
{
    return ascii_is_letter_or_digit(letter) || letter == '_';
}

static const char *skip_space(const char *at)
{
    for (;;) {
        const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\n");
        else if (ascii_is_space(*at))
            at++;
        else
            return at;
    }
}

static size_t operator_size(const char *at, const char *const *operators)
{
    for (; *operators; operators++)
        if (**operators == *at && strncmp(at, *operators, strlen(*operators)) == 0)
            return strlen(*operators);
    return 0;
}

struct bytes expression_next_token(const char **rest)
{
    const char *start = skip_space(*rest), *at = start;
    if (is_word_letter(*at)) {
        while (is_word_letter(*at) || (*at == '.' && isdigit((unsigned char)*start)))
            at++;
    } else if (*at == '"' || *at == '\'') {
        for (at++; *at && *at != *start; at++)
            at += at[0] == '\\' && at[1];
        at += *at != '\0';
    } else if (*at) {
        size_t size = operator_size(at, assignments) + operator_size(at, other_pairs);
        at += size ? size : 1;
    }
    *rest = at;
    return bytes_between(start, at);
}

bool expression_is_name(struct bytes text)
{
    bool is_name = text.size && !isdigit((unsigned char)text.data[0]);
    for (size_t i = 0; i < text.size; i++)
        is_name &= is_word_letter(text.data[i]);
    return is_name;
}

static bool selects_member(struct bytes token)
{
    return bytes_are(token, ".") || bytes_are(token, "->");
}

/* Takes subscripts and members off `rest`, and returns the token that follows them. */
static struct bytes skip_postfixes(const char *rest)
{
    size_t depth = 0;
    for (struct bytes token; (token = expression_next_token(&rest)).size;) {
        if (bytes_are(token, "["))
            depth++;
        else if (depth)
            depth -= bytes_are(token, "]");
        else if (bytes_are(token, "."))
            expression_next_token(&rest);
        else
            return token;
    }
    return bytes_of("");
}

/* `before` has the three tokens before a name, the nearest first. An & is binary after an operand,
 * but a bracket that ends a cast to a pointer is none. */
static bool has_writing_prefix(const struct bytes before[3])
{
    if (bytes_are(before[0], "++") || bytes_are(before[0], "--"))
        return true;
    bool follows_operand = (before[1].size && is_word_letter(before[1].data[0])) ||
                           bytes_are(before[1], "]") ||
                           (bytes_are(before[1], ")") && !bytes_are(before[2], "*"));
    return bytes_are(before[0], "&") && !follows_operand;
}

/* `rest` is what follows the name. */
static unsigned access_at(const struct bytes before[3], const char *rest)
{
    struct bytes after = skip_postfixes(rest);
    bool writes = has_writing_prefix(before) || bytes_are(after, "=") ||
                  bytes_start_with_any(after, assignments);
    if (!bytes_are(expression_next_token(&rest), "["))
        return writes ? WRITES_ELEMENT : READS_ELEMENT;
    if (bytes_are(expression_next_token(&rest), "i") &&
        bytes_are(expression_next_token(&rest), "]"))
        return writes ? WRITES_OWN : READS_OWN;
    return writes ? WRITES_ANY : READS_ANY;
}

unsigned expression_access(const char *text, struct bytes name)
{
    unsigned access = 0;
    struct bytes before[3] = {bytes_of(""), bytes_of(""), bytes_of("")};
    for (struct bytes token; (token = expression_next_token(&text)).size; before[0] = token) {
        if (bytes_equal(token, name) && !selects_member(before[0]) && *skip_space(text) != '(')
            access |= access_at(before, text);
        before[2] = before[1];
        before[1] = before[0];
    }
    return access;
}

void expression_rename(const char *text, const char *ending,
                       bool (*is_buffer)(struct bytes name, const void *data), const void *data,
                       struct buffer *renamed)
{
    const char *copied = text;
    struct bytes last = bytes_of("");
    for (struct bytes token; (token = expression_next_token(&text)).size; last = token) {
        if (*skip_space(text) == '[' && !selects_member(last) && is_buffer(token, data)) {
            buffer_add(renamed, bytes_between(copied, text));
            buffer_add_text(renamed, ending);
            copied = text;
        }
    }
    buffer_add_text(renamed, copied);
}
