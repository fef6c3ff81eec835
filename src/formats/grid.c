/* Reads rows of numbers in two steps: the numbers with what stands before each, then the rows. */
#include "formats/grid.h"

#include "formats/market.h"

#include <ctype.h>
#include <float.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SIGNS " \t\r\n,;\"[]{}"
#define WORD_ENDS SIGNS "#"
#define NO_LABELS "Save the table without labels (in pandas, header=False and index=False)"

/* What the gap before a number holds. */
enum {
    BLANK = 1,
    QUOTE = 2,
    COMMA = 4,
    SEMICOLON = 8,
    BRACKET = 16,
    ROW_END = 32
};

struct number {
    const char *text;
    int length;
    unsigned gap;
    size_t line;
    size_t depth; /* in brackets */
    size_t tabs;  /* in the gap, on this line */
    double value;
};

struct scan {
    const char *at;
    size_t line, depth, tabs;
    unsigned gap;
    bool has_empty_cell;
    struct number *numbers;
    size_t count;
    struct format_error *error;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Drops byte order marks, and makes ASCII of the minus and the space that web pages have. */
static void simplify(char *text)
{
    static const struct {
        const char *from;
        char to;
    } signs[] = {{"\xef\xbb\xbf", ' '}, {"\xc2\xa0", ' '}, {"\xe2\x88\x92", '-'}};
    char *to = text;
    for (const char *from = text; *from;) {
        size_t i = 0, count = sizeof signs / sizeof *signs;
        while (i < count && !starts_with(from, signs[i].from))
            i++;
        *to++ = (char)(i < count ? signs[i].to : *from);
        from += i < count ? strlen(signs[i].from) : 1;
    }
    *to = '\0';
}

/* `text` is zeroed, and has room for twice the file. */
static bool decode(struct input_file file, char *text, struct format_error *error)
{
    size_t size = file.size;
    if (size >= 2 &&
        (memcmp(file.bytes, "\xff\xfe", 2) == 0 || memcmp(file.bytes, "\xfe\xff", 2) == 0)) {
        char *from = (char *)file.bytes, *to = text;
        size_t room = 2 * size;
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        if ((long)converter == -1)
            return FORMAT_FAIL(error, "this system cannot convert UTF-16; save it as UTF-8");
        iconv(converter, &from, &file.size, &to, &room);
        iconv_close(converter);
        if (file.size)
            return FORMAT_FAIL(error, "its UTF-16 is damaged");
        size = (size_t)(to - text);
    } else if (size) {
        memcpy(text, file.bytes, size);
    }
    if (strlen(text) != size)
        return FORMAT_FAIL(error, "it is not text in UTF-8, or in UTF-16 with a byte order mark");
    simplify(text);
    return true;
}

static bool parse_fraction(const struct number *number, double *value)
{
    char *end;
    if (strspn(number->text, "0123456789+-.eE/") < (size_t)number->length)
        return false;
    *value = strtod(number->text, &end);
    if (end > number->text && *end == '/' && isdigit((unsigned char)end[1]))
        *value /= strtod(end + 1, &end);
    return end == number->text + number->length;
}

static bool refuse(const struct scan *scan, const struct number *number, const char *reason)
{
    char word[41] = "";
    for (int i = 0; i < number->length && i < 40; i++)
        word[i] = iscntrl((unsigned char)number->text[i]) ? '?' : number->text[i];
    return FORMAT_FAIL(scan->error, "line %zu: '%s' %s", number->line, word, reason);
}

/* A spreadsheet saves an empty cell as one more tab. All rows may be indented alike. */
static bool has_empty_tab_cell(const struct scan *scan)
{
    if (scan->depth || scan->count == 0)
        return false;
    return scan->gap & ROW_END ? scan->tabs != scan->numbers[0].tabs : scan->tabs > 1;
}

static bool take_number(struct scan *scan)
{
    struct number number = {.text = scan->at,
                            .length = (int)strcspn(scan->at + 1, WORD_ENDS) + 1,
                            .gap = scan->gap,
                            .line = scan->line,
                            .depth = scan->depth,
                            .tabs = scan->tabs};
    double value;
    if (*number.text == '#')
        return refuse(scan, &number, "is a spreadsheet's error, not a number");
    if (!parse_fraction(&number, &value))
        return refuse(scan, &number, "is not a number; a comment starts with #");
    if (!(fabs(value) <= FLT_MAX))
        return refuse(scan, &number, "is not a finite float");
    if (scan->has_empty_cell && scan->count == 0 && value == 0)
        return refuse(scan, &number, "follows an empty cell, as a column's label does. " NO_LABELS);
    if (scan->has_empty_cell || has_empty_tab_cell(scan))
        return refuse(scan, &number, "follows an empty cell; write 0 there, or remove it");
    number.value = value;
    scan->numbers[scan->count++] = number;
    scan->at += number.length;
    scan->gap = 0;
    scan->tabs = 0;
    return true;
}

static void take_separator(struct scan *scan, unsigned kind)
{
    if (!(scan->gap & BRACKET) && scan->gap & (COMMA | SEMICOLON | ROW_END))
        scan->has_empty_cell = true;
    scan->gap |= kind;
}

static bool take_sign(struct scan *scan)
{
    char sign = *scan->at++;
    if (sign == ',' || sign == ';') {
        take_separator(scan, sign == ',' ? COMMA : SEMICOLON);
    } else if (sign == '[' || sign == '{') {
        scan->depth++;
        scan->gap |= BRACKET | ROW_END;
    } else if (sign == ']' || sign == '}') {
        if (scan->depth-- == 0)
            return FORMAT_FAIL(scan->error, "line %zu: '%c' closes nothing", scan->line, sign);
        scan->gap |= BRACKET | ROW_END;
        scan->has_empty_cell = false;
    } else if (sign == '\n' || (sign == '\r' && *scan->at != '\n')) {
        /* NumPy wraps long rows, each of which has brackets of its own. */
        scan->gap = scan->depth < 2 ? ROW_END : scan->gap | BLANK;
        scan->has_empty_cell = false;
        scan->tabs = 0;
        scan->line++;
    } else {
        scan->gap |= sign == '"' ? QUOTE : BLANK;
        scan->tabs += sign == '\t';
    }
    return true;
}

/* Such as #DIV/0!, #NAME? and #N/A, which would hide their row as a comment. */
static bool is_spreadsheet_error(const char *text)
{
    size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") + 1;
    return (length > 1 && (text[length] == '!' || text[length] == '?')) ||
           starts_with(text, "#N/A");
}

static bool is_at_comment(const struct scan *scan)
{
    if (*scan->at == '#')
        return !is_spreadsheet_error(scan->at);
    /* Excel takes the separator from a first line of "sep=". */
    return *scan->at == '%' || starts_with(scan->at, "//") ||
           (scan->count == 0 && starts_with(scan->at, "sep="));
}

static bool scan_text(struct scan *scan)
{
    while (*scan->at) {
        if (is_at_comment(scan))
            scan->at += strcspn(scan->at, "\r\n");
        else if (!(strchr(SIGNS, *scan->at) ? take_sign(scan) : take_number(scan)))
            return false;
    }
    return !scan->depth || FORMAT_FAIL(scan->error, "a bracket is never closed");
}

static bool is_whole(const struct number *number)
{
    return strspn(number->text, "+-0123456789") >= (size_t)number->length;
}

/* Whether this number and the one before it also read as one, such as 0,5 or 1,500.25. */
static bool may_be_one_number(const struct number *number)
{
    size_t length = (size_t)number->length, digits = strspn(number->text, "0123456789");
    if (number->gap != COMMA || digits == 0 || !is_whole(number - 1) ||
        memchr(number->text, '/', length))
        return false;
    return !memchr(number->text, '.', length) || (digits == 3 && number[-1].value != 0);
}

static bool refuse_comma(const struct scan *scan, const struct number *number)
{
    struct number both = number[-1];
    both.length += 1 + number->length;
    return refuse(scan, &both,
                  "may be one number or two; write decimals with a point and thousands with no "
                  "separator, or put a space after the comma");
}

/* Commas are separators where nothing else separates, or where they join three numbers. */
static bool check_commas(const struct scan *scan, const struct number *first,
                         const struct number *end)
{
    unsigned gaps = 0;
    for (const struct number *number = first + 1; number < end; number++)
        gaps |= number->gap;
    for (const struct number *number = first + 1; number < end; number++) {
        if (!may_be_one_number(number))
            continue;
        bool is_pair = number[-1].gap != COMMA && (number + 1 == end || number[1].gap != COMMA);
        bool has_leading_zero = number->text[0] == '0' && isdigit((unsigned char)number->text[1]);
        bool is_fraction_of_one = number[-1].value == 0 && number->length > 1;
        if (has_leading_zero ||
            (is_pair && (gaps != COMMA || first->gap & QUOTE || is_fraction_of_one)))
            return refuse_comma(scan, number);
    }
    return true;
}

/* Semicolons end rows as in MATLAB if they are in brackets, or if the line has other separators. */
static bool settle_semicolons(const struct scan *scan, struct number *first, struct number *end)
{
    bool has_other = false;
    for (const struct number *number = first + 1; number < end; number++)
        has_other = has_other || !(number->gap & SEMICOLON);
    bool is_everything = first == scan->numbers && end == first + scan->count;
    for (struct number *number = first + 1; number < end; number++) {
        if (!(number->gap & SEMICOLON) || !(has_other || number->depth))
            continue;
        if (!has_other && !is_everything)
            return refuse(scan, number, "may be in a new row or not; use commas within a row");
        if (!number->depth && !is_everything)
            return refuse(scan, number, "follows a semicolon in a row that has other separators");
        number->gap |= ROW_END;
    }
    return true;
}

static struct number *end_of_row(const struct scan *scan, struct number *first)
{
    struct number *end = first + 1;
    while (end < scan->numbers + scan->count && !(end->gap & ROW_END))
        end++;
    return end;
}

/* Whether these numbers are spelled 0, 1, 2 and so on, as pandas labels rows and columns. */
static bool are_labels(const struct number *first, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++) {
        const struct number *number = &first[i * stride];
        if (number->value != (double)i ||
            strspn(number->text, "0123456789") < (size_t)number->length)
            return false;
    }
    return true;
}

/* Labels add a row or a column to weights that are nearly always square or odd. So such a shape is
 * taken as it stands, with a remark, and any other is refused. */
static bool check_labels(const struct scan *scan, struct grid *grid)
{
    size_t width = grid->width, height = grid->height;
    const struct number *first = scan->numbers;
    bool has_header = height > 1 && are_labels(first, width, 1);
    bool has_index = width > 1 && are_labels(first, height, width);
    bool has_both = width > 2 && height > 2 && are_labels(first + 1, width - 1, 1) &&
                    are_labels(first + width, height - 1, width);
    bool is_line = width == 1 || height == 1, is_odd = width % 2 && height % 2;
    if (first->depth || !(has_header || has_index || has_both) || (is_line && is_odd))
        return true;
    const char *part = has_header ? "row" : has_index ? "column" : "row and column";
    if (!has_both && (width == height || is_odd || (is_line && width * height == 2))) {
        format_explain(&grid->remark, "the first %s is taken as weights, not as labels", part);
        return true;
    }
    return FORMAT_FAIL(scan->error,
                       "line %zu: the first %s may be labels. " NO_LABELS
                       ", or write 0.0 for 0 if they are weights",
                       first->line, part);
}

/* Two columns with bare commas between them also read as one column with decimal commas. A
 * spreadsheet would not write 1,0 for that, so a square that has such a row is taken as one. */
static bool check_decimal_column(const struct scan *scan, struct grid *grid)
{
    bool has_zero_fraction = false;
    for (size_t i = 1; i < scan->count; i += 2) {
        const struct number *second = &scan->numbers[i];
        if (grid->width != 2 || second->depth || !may_be_one_number(second) || !is_whole(second))
            return true;
        has_zero_fraction |= second->value == 0;
    }
    if (grid->width != 2)
        return true;
    if (grid->height != 2 || !has_zero_fraction)
        return refuse_comma(scan, &scan->numbers[1]);
    format_explain(&grid->remark, "the commas are taken as separators, not as decimal commas");
    return true;
}

static bool arrange(const struct scan *scan, struct grid *grid)
{
    if (scan->count == 0)
        return FORMAT_FAIL(scan->error, "it has no numbers");
    struct number *start = scan->numbers, *stop = start + scan->count;
    for (struct number *first = start, *end; first < stop; first = end) {
        end = end_of_row(scan, first);
        if (!check_commas(scan, first, end) || !settle_semicolons(scan, first, end))
            return false;
    }
    size_t width = (size_t)(end_of_row(scan, start) - start), height = 0;
    for (struct number *first = start; first < stop; first += width, height++) {
        size_t length = (size_t)(end_of_row(scan, first) - first);
        if (length != width)
            return FORMAT_FAIL(scan->error,
                               "line %zu: this row has %zu number%s, but the first has %zu",
                               first->line, length, length == 1 ? "" : "s", width);
    }
    grid->width = width;
    grid->height = height;
    if (!check_decimal_column(scan, grid) || !check_labels(scan, grid))
        return false;
    double *values = calloc(scan->count, sizeof *values);
    if (!values)
        return FORMAT_FAIL(scan->error, "there is no memory for the numbers");
    for (size_t i = 0; i < scan->count; i++)
        values[i] = start[i].value;
    grid->values = values;
    return true;
}

/* A sparse matrix's zeros are filled in. */
static bool take_matrix(const struct market_matrix *matrix, struct grid *grid,
                        struct format_error *error)
{
    size_t width = matrix->columns, height = matrix->rows;
    if (!width || !height || width > GRID_LARGEST_FILE / height)
        return FORMAT_FAIL(error, "a matrix of %zu x %zu cannot be weights", height, width);
    for (size_t i = 0; i < market_value_count(matrix); i++)
        if (!(fabs(matrix->values[i]) <= FLT_MAX))
            return FORMAT_FAIL(error, "%g is not a finite float", matrix->values[i]);
    *grid = (struct grid){width, height, .values = calloc(width * height, sizeof *grid->values)};
    if (!grid->values)
        return FORMAT_FAIL(error, "there is no memory for the numbers");
    for (size_t i = 0, row = 0; i < market_value_count(matrix); i++) {
        while (matrix->row_starts && i >= matrix->row_starts[row + 1])
            row++;
        size_t place = matrix->row_starts ? row * width + matrix->column_indices[i] : i;
        grid->values[place] = matrix->values[i];
    }
    return true;
}

/* Such a file would pass for rows of numbers, since its banner looks like a comment. */
static bool is_market(const char *text)
{
    for (const char *at = text; (at = strchr(at, '%'));) {
        at += strspn(at, "% \t");
        if (strncasecmp(at, "MatrixMarket", strlen("MatrixMarket")) == 0)
            return true;
    }
    return false;
}

static bool read_market(char *text, struct grid *grid, struct format_error *error)
{
    FILE *stream = fmemopen(text, strlen(text), "r");
    if (!stream)
        return FORMAT_FAIL(error, "there is no memory for the text");
    struct market_matrix matrix;
    bool is_read = market_read(stream, 0, &matrix, error) && take_matrix(&matrix, grid, error);
    market_free(&matrix);
    fclose(stream);
    return is_read;
}

bool grid_parse(struct input_file file, struct grid *grid, struct format_error *error)
{
    *grid = (struct grid){0};
    if (file.size > GRID_LARGEST_FILE)
        return FORMAT_FAIL(error, "it is larger than the limit of %d MiB", GRID_LARGEST_FILE >> 20);
    char *text = calloc(2 * file.size + 1, 1);
    struct number *numbers = calloc(file.size / 2 + 1, sizeof *numbers);
    struct scan scan = {.at = text, .line = 1, .gap = ROW_END, .numbers = numbers, .error = error};
    bool is_read = text && numbers
                       ? decode(file, text, error) &&
                             (is_market(text) ? read_market(text, grid, error)
                                              : scan_text(&scan) && arrange(&scan, grid))
                       : FORMAT_FAIL(error, "there is no memory for the text");
    free(numbers);
    free(text);
    return is_read;
}
