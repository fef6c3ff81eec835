/* Splits text into numbers, and notes the separators, brackets and line ends between them. */
#include "formats/grid/tokens.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define PUNCTUATION " \t\r\n,;\"[]{}"

struct grid_scanner {
    const char *at;
    size_t line, depth;
    unsigned gap;  /* since the last number */
    size_t tabs;   /* in that gap, on this line */
    size_t indent; /* the tabs before the very first number */
    bool has_empty_cell;
    struct grid_rules rules;
    grid_tokens *tokens;
    struct format_error *error;
};

bool grid_refuse(struct format_error *error, const struct grid_token *token, const char *reason)
{
    char word[41] = "";
    for (int i = 0; i < token->length && i < 40; i++)
        word[i] = iscntrl((unsigned char)token->text[i]) ? '?' : token->text[i];
    return FORMAT_FAIL(error, "line %zu: '%s' %s", token->line, word, reason);
}

struct grid_token grid_token_at(const char *text)
{
    return (struct grid_token){text, .length = (int)strcspn(text + 1, PUNCTUATION "#") + 1};
}

bool grid_parse_number(struct grid_token *token)
{
    char *end;
    token->value = strtod(token->text, &end);
    if (end > token->text && *end == '/' && isdigit((unsigned char)end[1]))
        token->value /= strtod(end + 1, &end);
    return end == token->text + token->length &&
           strspn(token->text, "0123456789+-.eE/") >= (size_t)token->length;
}

/* As Python, MATLAB and R print them: (1+2j), 1-2i or 2i. */
static bool is_complex(const struct grid_token *token)
{
    const char *at = token->text + (*token->text == '(');
    char *end;
    strtod(at, &end);
    if (end > at && (*end == '+' || *end == '-'))
        strtod(end, &end);
    return end > at && (*end == 'i' || *end == 'j') &&
           end + 1 + (end[1] == ')') == token->text + token->length;
}

bool grid_is_faulty_number(const struct grid_token *token)
{
    char *end;
    strtod(token->text, &end);
    return end == token->text + token->length || *token->text == '#' || is_complex(token);
}

static bool take_number(struct grid_scanner *scan)
{
    int length = grid_token_at(scan->at).length;
    struct grid_token token = {scan->at, length, scan->gap, scan->line, .depth = scan->depth};
    bool is_first = scan->tokens->count == 0;
    if (is_first)
        scan->indent = scan->tabs;
    /* A spreadsheet saves an empty cell as one more tab. All rows may be indented alike. */
    bool has_extra_tab = scan->gap & GAP_ROW_END ? scan->tabs != scan->indent : scan->tabs > 1;

    if (*token.text == '#')
        return grid_refuse(scan->error, &token, "is a spreadsheet's error, not a number");
    if (!grid_parse_number(&token))
        return grid_refuse(scan->error, &token,
                           is_complex(&token) ? "is complex, and only real numbers are supported"
                                              : "is not a number; a comment starts with #");
    if (scan->tokens->count == scan->rules.most_numbers)
        return FORMAT_FAIL(scan->error, "it has more than the limit of %zu numbers",
                           scan->rules.most_numbers);
    if (!(fabs(token.value) <= scan->rules.largest_value))
        return grid_refuse(scan->error, &token, "is not a finite float");
    if (scan->has_empty_cell && is_first && token.value == 0)
        return grid_refuse(scan->error, &token,
                           "follows an empty cell, as a column's label does. " GRID_LABELS_ADVICE);
    if (scan->has_empty_cell || (has_extra_tab && !scan->depth))
        return grid_refuse(scan->error, &token,
                           "follows an empty cell; write 0 there, or remove it");
    scan->at += length;
    scan->gap = 0;
    scan->tabs = 0;
    return ARRAY_PUSH(scan->tokens, token) ||
           FORMAT_FAIL(scan->error, "there is no memory for the numbers");
}

static bool take_punctuation(struct grid_scanner *scan)
{
    char mark = *scan->at++;
    if (mark == ',' || mark == ';') {
        if (!(scan->gap & GAP_BRACKET) && scan->gap & (GAP_COMMA | GAP_SEMICOLON | GAP_ROW_END))
            scan->has_empty_cell = true;
        scan->gap |= mark == ',' ? GAP_COMMA : GAP_SEMICOLON;
    } else if (mark == '[' || mark == '{') {
        scan->depth++;
        scan->gap |= GAP_BRACKET | GAP_ROW_END;
    } else if (mark == ']' || mark == '}') {
        if (scan->depth-- == 0)
            return FORMAT_FAIL(scan->error, "line %zu: '%c' closes nothing", scan->line, mark);
        scan->gap |= GAP_BRACKET | GAP_ROW_END;
        scan->has_empty_cell = false;
    } else if (mark == '\n' || (mark == '\r' && *scan->at != '\n')) {
        /* NumPy wraps long rows, each of which has brackets of its own. */
        scan->gap = scan->depth < 2 ? GAP_ROW_END : scan->gap | GAP_BLANK;
        scan->has_empty_cell = false;
        scan->tabs = 0;
        scan->line++;
    } else {
        scan->gap |= mark == '"' ? GAP_QUOTE : GAP_BLANK;
        scan->tabs += mark == '\t';
    }
    return true;
}

/* Such as #DIV/0!, #NAME? and #N/A, which would hide their row as a comment. */
static bool is_spreadsheet_error(const char *text)
{
    size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") + 1;
    return (length > 1 && (text[length] == '!' || text[length] == '?')) ||
           strncmp(text, "#N/A", 4) == 0;
}

bool grid_is_comment(const char *text)
{
    if (*text == '#')
        return !is_spreadsheet_error(text);
    return *text == '%' || strncmp(text, "//", 2) == 0;
}

bool grid_tokenize(const char *text, struct grid_rules rules, grid_tokens *tokens,
                   struct format_error *error)
{
    struct grid_scanner scan = {text,           .line = rules.first_line, .gap = GAP_ROW_END,
                                .rules = rules, .tokens = tokens,         .error = error};
    while (*scan.at) {
        if (grid_is_comment(scan.at))
            scan.at += strcspn(scan.at, "\r\n");
        else if (!(strchr(PUNCTUATION, *scan.at) ? take_punctuation(&scan) : take_number(&scan)))
            return false;
    }
    return !scan.depth || FORMAT_FAIL(error, "a bracket is never closed");
}
