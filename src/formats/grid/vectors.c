/* Finds vectors in a table. Their length is known, so titles can be skipped: a line that is
 * mistaken for one leaves too few rows, and no wrong numbers. */
#include "formats/grid/vectors.h"

#include "formats/grid/head.h"

#include <float.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#define DIGITS "0123456789"

enum {
    MAX_NUMBERS = 1 << 26,
    MAX_NUMBERS_IN_ROW = 1 << 16
};

/* Whether the rows are a spreadsheet's in a language that writes 1,5;2,25. In one line, or in one
 * column, such commas could separate numbers, and before three digits they could mark thousands. */
static bool has_decimal_commas(const char *rows)
{
    bool has_columns = false, has_rows = false, has_fraction = false;
    if (rows[strspn(rows, DIGITS "+-eE,;\t\"\r\n")] || *rows == ',')
        return false;
    for (const char *at = rows; *at; at++) {
        size_t digits = strspn(at + 1, *at == ',' ? DIGITS : "");
        bool follows_digit = at > rows && strchr(DIGITS, at[-1]);
        if (*at == ',' && (!digits || !follows_digit || at[1 + digits] == ','))
            return false;
        bool precedes_number = at[1] && strchr(DIGITS "+-", at[1]);
        has_fraction |= *at == ',' && digits != 3;
        has_columns |= (*at == ';' || *at == '\t') && follows_digit && precedes_number;
        has_rows |= (*at == '\n' || *at == '\r') && precedes_number;
    }
    return has_columns && has_rows && has_fraction;
}

/* NumPy prints a long vector over several lines. */
static void join_wrapped_lines(const grid_tokens *tokens)
{
    for (size_t i = 0; i < tokens->count; i++)
        if (tokens->items[i].depth != 1 ||
            (i && tokens->items[i].gap & (GAP_BRACKET | GAP_SEMICOLON)))
            return;
    for (size_t i = 1; i < tokens->count; i++)
        if (tokens->items[i].gap & GAP_ROW_END)
            tokens->items[i].gap = GAP_BLANK;
}

static bool drop_row_labels(grid_tokens *tokens, struct format_error *error)
{
    struct grid_token *items = tokens->items;
    size_t kept = 0, row = 0;
    double start = tokens->count && items->value == 1;
    for (size_t i = 0; i < tokens->count; i++) {
        if (!(items[i].gap & GAP_ROW_END)) {
            items[kept++] = items[i];
            continue;
        }
        if (items[i].value != start + (double)row++)
            return grid_refuse(
                error, &items[i],
                "is in a column without a name, but does not count the rows. " GRID_LABELS_ADVICE);
        if (i + 1 == tokens->count || items[i + 1].gap & GAP_ROW_END)
            return grid_refuse(error, &items[i], "is a row's label, but no value follows it");
        items[kept] = items[++i];
        items[kept++].gap = GAP_ROW_END;
    }
    tokens->count = kept;
    return true;
}

/* Labels that nothing marks as such. With spaces between the columns, as `kiln solve` prints them,
 * they are numbers. */
static bool check_row_labels(const grid_tokens *tokens, struct grid *grid,
                             struct format_error *error)
{
    const struct grid_token *first = tokens->items;
    if (!grid_has_row_labels(tokens, grid))
        return true;
    if (first[1].gap == GAP_BLANK && first[1].text[-1] == ' ') {
        format_remark(&grid->remark, "the first column is taken as a vector, not as labels");
        return true;
    }
    return grid_refuse_row_labels(error, first, "it is a vector");
}

/* The caller refuses a wrong shape. This does so first where it can tell the likely cause. */
static bool explain_shape(const grid_tokens *tokens, struct table_head head, size_t length,
                          const struct grid *grid, struct format_error *error)
{
    if (grid->height == length || (grid->height == 1 && grid->width == length))
        return true;
    if (grid->height == length + 1 && grid_are_labels(tokens->items, grid->width, 1, 0))
        return FORMAT_FAIL(
            error, "it has %zu rows, but needs %zu; the first may be labels. " GRID_LABELS_ADVICE,
            grid->height, length);
    return !head.title_line ||
           FORMAT_FAIL(error,
                       "it has %zu x %zu numbers after the words in line %zu, but needs %zu rows",
                       grid->height, grid->width, head.title_line, length);
}

static bool arrange(grid_tokens *tokens, struct table_head head, size_t length, struct grid *grid,
                    struct format_error *error)
{
    if (tokens->count == length)
        join_wrapped_lines(tokens);
    if ((head.has_row_labels && !drop_row_labels(tokens, error)) ||
        !grid_measure(tokens, grid, error))
        return false;
    if (grid_may_have_decimal_commas(tokens, grid) && !head.has_row_labels &&
        !(grid->height == 1 && length == 2))
        return grid_refuse_comma(error, &tokens->items[1]);
    return explain_shape(tokens, head, length, grid, error) &&
           (head.has_row_labels || check_row_labels(tokens, grid, error)) &&
           grid_take_values(tokens, grid, error);
}

bool grid_read_vectors(char *text, size_t length, struct grid *grid, struct format_error *error)
{
    struct table_head head = grid_read_head(text, true);
    if (has_decimal_commas(head.end))
        for (char *comma = text + (head.end - text); (comma = strchr(comma, ','));)
            *comma = '.';
    struct grid_rules rules = {
        .first_line = head.line,
        .largest_value = DBL_MAX,
        .most_numbers = (size_t)MIN(MAX_NUMBERS, (uint64_t)length * MAX_NUMBERS_IN_ROW),
    };
    grid_tokens tokens = {0};
    bool is_read = grid_tokenize(head.end, rules, &tokens, error) &&
                   arrange(&tokens, head, length, grid, error);
    ARRAY_FREE(&tokens);
    return is_read;
}
