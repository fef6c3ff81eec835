/* Tells lines of words from rows of numbers. */
#include "formats/grid/head.h"

#include "formats/grid/tokens.h"

#include <ctype.h>
#include <string.h>

#define BETWEEN_WORDS " \t,;\"[]{}"

static bool has_words(const char *line, const char *end)
{
    for (const char *at = line; (at += strspn(at, BETWEEN_WORDS)) < end;) {
        if (grid_is_comment(at))
            return false;
        struct grid_token token = grid_token_at(at);
        if (!grid_parse_number(&token))
            return !grid_is_faulty_number(&token);
        at += token.length;
    }
    return false;
}

static bool is_missing_value(const struct grid_token *token)
{
    static const char *const missing[] = {"na", "n/a", "null", "none"};
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
        if (strlen(missing[i]) == (size_t)token->length &&
            strncasecmp(token->text, missing[i], (size_t)token->length) == 0)
            return true;
    return false;
}

static bool has_only_words(const char *line, const char *end)
{
    if (!isalpha((unsigned char)line[strspn(line, " ") + (*line == '"')]))
        return false;
    for (const char *at = line; (at += strspn(at, BETWEEN_WORDS)) < end && !grid_is_comment(at);) {
        struct grid_token token = grid_token_at(at);
        if (grid_parse_number(&token) || grid_is_faulty_number(&token) || is_missing_value(&token))
            return false;
        at += token.length;
    }
    return true;
}

/* Excel takes the separator from a line of "sep=". */
static bool is_blank_or_comment(const char *line, const char *end)
{
    line += strspn(line, " \t,;\"");
    return line == end || grid_is_comment(line) || strncmp(line, "sep=", 4) == 0;
}

static bool is_separator(char letter)
{
    return letter == ',' || letter == ';' || letter == '\t';
}

static const char *next_line(const char *end)
{
    return end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
}

/* pandas names columns 0, 1, 2 and so on. Its rows then start with a label, not an empty cell. */
static bool is_numbered_header(const char *line, const char *end)
{
    return is_separator(*line) && line[1] == '0' && (line + 2 == end || line[2] == *line) &&
           *next_line(end) != *line;
}

struct table_head grid_read_head(const char *text, bool is_height_known)
{
    struct table_head head = {text, .line = 1}, first_row = head;
    for (size_t titles = 0; *head.end; head.line++) {
        const char *line = head.end, *end = line + strcspn(line, "\r\n");
        if (!is_blank_or_comment(line, end)) {
            bool is_title = is_height_known
                                ? has_words(line, end) ||
                                      (!head.has_row_labels && is_numbered_header(line, end))
                                : has_only_words(line, end);
            if (!is_title) {
                head.has_row_labels &= !is_separator(*line);
                return head;
            }
            if (++titles == 2)
                first_row = head;
            head.title_line = head.line;
            head.has_row_labels |= is_separator(line[strncmp(line, "\"\"", 2) == 0 ? 2 : 0]);
        }
        head.end = next_line(end);
    }
    return first_row; /* every line has a word, and the fault is one that is not in the header */
}
