/* Arranges tokens in rows, and refuses decimal commas and labels, which would be misread. */
#include "formats/grid/rows.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static bool is_whole(const struct grid_token *token)
{
    return strspn(token->text, "+-0123456789") >= (size_t)token->length;
}

/* Such as 1.500, if the point is taken to separate thousands. */
static bool may_be_thousands(const struct grid_token *token)
{
    size_t before_point = strspn(token->text, "+-0123456789");
    const char *point = token->text + before_point;
    return before_point + 4 == (size_t)token->length && *point == '.' &&
           strspn(point + 1, "0123456789") == 3 && fabs(token->value) >= 1;
}

/* Whether this number and the one before it also read as one, such as 0,5 or 1,500.25. */
static bool may_be_one_number(const struct grid_token *token)
{
    size_t length = (size_t)token->length, digits = strspn(token->text, "0123456789");
    if (token->gap != GAP_COMMA || digits == 0 ||
        !(is_whole(token - 1) || may_be_thousands(token - 1)) || memchr(token->text, '/', length))
        return false;
    return !memchr(token->text, '.', length) || (digits == 3 && token[-1].value != 0);
}

bool grid_refuse_comma(struct format_error *error, const struct grid_token *token)
{
    struct grid_token both = token[-1];
    both.length += 1 + token->length;
    return grid_refuse(
        error, &both,
        "may be one number or two; write decimals with a point and thousands with no "
        "separator, or put a space after the comma");
}

/* Refuses a comma in this row that may be inside a number. A comma is trusted as a separator if the
 * row has no other kind, or if commas join three numbers or more. */
static bool check_commas(struct format_error *error, const struct grid_token *first,
                         const struct grid_token *end)
{
    unsigned gaps = 0;
    for (const struct grid_token *token = first + 1; token < end; token++)
        gaps |= token->gap;
    for (const struct grid_token *token = first + 1; token < end; token++) {
        if (!may_be_one_number(token))
            continue;
        bool is_pair =
            token[-1].gap != GAP_COMMA && (token + 1 == end || token[1].gap != GAP_COMMA);
        bool has_leading_zero = token->text[0] == '0' && isdigit((unsigned char)token->text[1]);
        bool is_fraction_of_one = token[-1].value == 0 && token->length > 1;
        if (has_leading_zero ||
            (is_pair && (gaps != GAP_COMMA || first->gap & GAP_QUOTE || is_fraction_of_one)))
            return grid_refuse_comma(error, token);
    }
    return true;
}

/* Semicolons end rows as in MATLAB if they are in brackets, or if the line has other separators. */
static bool split_at_semicolons(const grid_tokens *tokens, struct grid_token *first,
                                struct grid_token *end, struct format_error *error)
{
    bool has_other = false;
    for (const struct grid_token *token = first + 1; token < end; token++)
        has_other = has_other || !(token->gap & GAP_SEMICOLON);
    bool is_everything = first == tokens->items && end == first + tokens->count;
    for (struct grid_token *token = first + 1; token < end; token++) {
        if (!(token->gap & GAP_SEMICOLON) || !(has_other || token->depth))
            continue;
        if (!has_other && !is_everything)
            return grid_refuse(error, token, "may be in a new row or not; use commas within a row");
        if (!token->depth && !is_everything)
            return grid_refuse(error, token,
                               "follows a semicolon in a row that has other separators");
        token->gap |= GAP_ROW_END;
    }
    return true;
}

static struct grid_token *end_of_row(const grid_tokens *tokens, struct grid_token *first)
{
    struct grid_token *end = first + 1;
    while (end < tokens->items + tokens->count && !(end->gap & GAP_ROW_END))
        end++;
    return end;
}

bool grid_are_labels(const struct grid_token *first, size_t count, size_t stride, size_t start)
{
    for (size_t i = 0; i < count; i++) {
        const struct grid_token *token = &first[i * stride];
        if (token->value != (double)(start + i) ||
            strspn(token->text, "0123456789") < (size_t)token->length)
            return false;
    }
    return true;
}

bool grid_has_row_labels(const grid_tokens *tokens, const struct grid *grid)
{
    const struct grid_token *first = tokens->items;
    size_t width = grid->width, height = grid->height;
    return width > 1 && height > 1 && !first->depth &&
           (grid_are_labels(first, height, width, 0) || grid_are_labels(first, height, width, 1));
}

bool grid_refuse_row_labels(struct format_error *error, const struct grid_token *first,
                            const char *otherwise)
{
    return FORMAT_FAIL(error,
                       "line %zu: the first column may be labels. " GRID_LABELS_ADVICE
                       ", or write %g.0 for %g if %s",
                       first->line, first->value, first->value, otherwise);
}

/* Refuses a first row or column that may be labels. Weights are nearly always square or have odd
 * sides, and labels would spoil that shape, so such a table is accepted with a remark. */
static bool check_labels(const grid_tokens *tokens, struct grid *grid, struct format_error *error)
{
    size_t width = grid->width, height = grid->height;
    const struct grid_token *first = tokens->items;
    bool has_header = height > 1 && grid_are_labels(first, width, 1, 0);
    bool has_index = width > 1 && grid_are_labels(first, height, width, 0);
    bool has_both = width > 2 && height > 2 && grid_are_labels(first + 1, width - 1, 1, 0) &&
                    grid_are_labels(first + width, height - 1, width, 0);
    bool is_line = width == 1 || height == 1, is_odd = width % 2 && height % 2;
    bool is_line_between_zeros = is_line && is_odd && first[tokens->count - 1].value == 0;
    if (first->depth || !(has_header || has_index || has_both) || is_line_between_zeros)
        return true;
    const char *part = has_header ? "row" : has_index ? "column" : "row and column";
    if (!has_both && (width == height || is_odd || (is_line && width * height == 2))) {
        format_remark(&grid->remark, "the first %s is taken as weights, not as labels", part);
        return true;
    }
    return FORMAT_FAIL(error,
                       "line %zu: the first %s may be labels. " GRID_LABELS_ADVICE
                       ", or write 0.0 for 0 if they are weights",
                       first->line, part);
}

bool grid_may_have_decimal_commas(const grid_tokens *tokens, const struct grid *grid)
{
    for (size_t i = 1; grid->width == 2 && i < tokens->count; i += 2) {
        const struct grid_token *second = &tokens->items[i];
        if (second->depth || !may_be_one_number(second) ||
            memchr(second->text, '.', (size_t)second->length))
            return false;
    }
    return grid->width == 2;
}

/* A spreadsheet would not write 1,0 for a decimal, so a square that has such a row is taken as one.
 */
static bool check_decimal_column(const grid_tokens *tokens, struct grid *grid,
                                 struct format_error *error)
{
    if (!grid_may_have_decimal_commas(tokens, grid))
        return true;
    if (grid->height != 2 || (tokens->items[1].value != 0 && tokens->items[3].value != 0))
        return grid_refuse_comma(error, &tokens->items[1]);
    format_remark(&grid->remark, "the commas are taken as separators, not as decimal commas");
    return true;
}

bool grid_measure(const grid_tokens *tokens, struct grid *grid, struct format_error *error)
{
    if (tokens->count == 0)
        return FORMAT_FAIL(error, "it has no numbers");
    struct grid_token *start = tokens->items, *stop = start + tokens->count;
    for (struct grid_token *first = start, *end; first < stop; first = end) {
        end = end_of_row(tokens, first);
        if (!check_commas(error, first, end) || !split_at_semicolons(tokens, first, end, error))
            return false;
    }
    size_t width = (size_t)(end_of_row(tokens, start) - start), height = 0;
    for (struct grid_token *first = start; first < stop; first += width, height++) {
        size_t length = (size_t)(end_of_row(tokens, first) - first);
        if (length != width)
            return FORMAT_FAIL(error, "line %zu: this row has %zu number%s, but the first has %zu",
                               first->line, length, length == 1 ? "" : "s", width);
    }
    grid->width = width;
    grid->height = height;
    return true;
}

bool grid_take_values(const grid_tokens *tokens, struct grid *grid, struct format_error *error)
{
    double *values = calloc(tokens->count, sizeof *values);
    if (!values)
        return FORMAT_FAIL(error, "there is no memory for the numbers");
    for (size_t i = 0; i < tokens->count; i++)
        values[i] = tokens->items[i].value;
    grid->values = values;
    return true;
}

/* A line of words may be a header, whose first cell names a column of labels. */
static bool check_title(const grid_tokens *tokens, size_t title_line, struct grid *grid,
                        struct format_error *error)
{
    if (title_line && grid_has_row_labels(tokens, grid))
        return grid_refuse_row_labels(error, tokens->items, "they are weights");
    if (title_line)
        format_remark(&grid->remark, "the words in line %zu are taken as a title", title_line);
    return true;
}

bool grid_arrange(const grid_tokens *tokens, size_t title_line, struct grid *grid,
                  struct format_error *error)
{
    return grid_measure(tokens, grid, error) && check_title(tokens, title_line, grid, error) &&
           check_decimal_column(tokens, grid, error) && check_labels(tokens, grid, error) &&
           grid_take_values(tokens, grid, error);
}
