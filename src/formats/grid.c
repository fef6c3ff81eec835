/* Decodes a file, and passes the text to the reader of rows or of Matrix Market. */
#include "formats/grid.h"

#include "base/buffer.h"
#include "formats/grid/head.h"
#include "formats/grid/vectors.h"
#include "formats/market.h"

#include <float.h>
#include <iconv.h>
#include <math.h>
#include <string.h>

static bool is_utf16(struct bytes file)
{
    return bytes_start_with(file, "\xff\xfe") || bytes_start_with(file, "\xfe\xff");
}

/* Writes the file as UTF-8 to `text`, which is zeroed and longer than twice the file. */
static bool decode(struct bytes file, char *text, struct format_error *error)
{
    char *end = text;
    if (is_utf16(file)) {
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        if ((long)converter == -1)
            return FORMAT_FAIL(error, "this system cannot convert UTF-16; save it as UTF-8");
        iconv(converter, &(char *){(char *)file.data}, &file.size, &end, &(size_t){2 * file.size});
        iconv_close(converter);
        if (file.size)
            return FORMAT_FAIL(error, "its UTF-16 is damaged");
    } else if (file.size) {
        file = bytes_skip_byte_order_mark(file);
        end = mempcpy(text, file.data, file.size);
    }
    return text + strlen(text) == end ||
           FORMAT_FAIL(error, "it is not text in UTF-8, or in UTF-16 with a byte order mark");
}

/* Tables copied from web pages have no-break spaces and Unicode's minus sign. */
static void replace_typographic_signs(char *text)
{
    char *to = text;
    for (const char *from = text; *from;) {
        bool is_space = strncmp(from, "\xc2\xa0", 2) == 0;
        bool is_minus = strncmp(from, "\xe2\x88\x92", 3) == 0;
        *to++ = (char)(is_space ? ' ' : is_minus ? '-' : *from);
        from += is_space ? 2 : is_minus ? 3 : 1;
    }
    *to = '\0';
}

/* Copies the matrix into the grid, with zeros where a sparse one has no entry. */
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
        size_t index = matrix->row_starts ? row * width + matrix->column_indices[i] : i;
        grid->values[index] = matrix->values[i];
    }
    return true;
}

/* A Matrix Market file would pass for rows of numbers, since its banner looks like a comment. */
static bool is_market(const char *text)
{
    for (const char *at = text; (at = strchr(at, '%'));) {
        at += strspn(at, "% \t");
        if (strncasecmp(at, "MatrixMarket", strlen("MatrixMarket")) == 0)
            return true;
    }
    return false;
}

static bool read_weights(const char *text, struct grid *grid, struct format_error *error)
{
    struct table_head head = grid_read_head(text, false);
    struct grid_rules rules = {
        .first_line = head.line, .largest_value = FLT_MAX, .most_numbers = SIZE_MAX};
    struct market_matrix matrix = {0};
    grid_tokens tokens = {0};
    bool is_read = is_market(text) ? market_parse(bytes_of(text), 0, &matrix, error) &&
                                         take_matrix(&matrix, grid, error)
                                   : grid_tokenize(head.end, rules, &tokens, error) &&
                                         grid_arrange(&tokens, head.title_line, grid, error);
    market_free(&matrix);
    ARRAY_FREE(&tokens);
    return is_read;
}

/* The file as UTF-8, which the caller frees; or NULL. */
static char *text_of_file(struct input_file file, size_t limit, struct format_error *error)
{
    char *text = file.size <= limit ? calloc(2 * file.size + 1, 1) : NULL;
    if (file.size > limit) {
        format_explain(error, "it is larger than the limit of %zu MiB", limit >> 20);
    } else if (!text) {
        format_explain(error, "there is no memory for the text");
    } else if (decode((struct bytes){(const char *)file.bytes, file.size}, text, error)) {
        replace_typographic_signs(text);
        return text;
    }
    free(text);
    return NULL;
}

bool grid_parse(struct input_file file, struct grid *grid, struct format_error *error)
{
    *grid = (struct grid){0};
    char *text = text_of_file(file, GRID_LARGEST_FILE, error);
    bool is_read = text && read_weights(text, grid, error);
    free(text);
    if (!is_read)
        *grid = (struct grid){0};
    return is_read;
}

bool grid_parse_vectors(struct input_file file, size_t length, struct grid *grid,
                        struct format_error *error)
{
    *grid = (struct grid){0};
    char *text = text_of_file(file, GRID_LARGEST_VECTOR_FILE, error);
    bool is_read =
        text &&
        (is_market(text)
             ? FORMAT_FAIL(error,
                           "a Matrix Market file must be ASCII or UTF-8, and start with its banner")
             : grid_read_vectors(text, length, grid, error));
    free(text);
    if (!is_read)
        *grid = (struct grid){0};
    return is_read;
}

bool grid_may_hold_vectors(struct input_file start)
{
    return start.size <= GRID_LARGEST_VECTOR_FILE &&
           (is_utf16((struct bytes){(const char *)start.bytes, start.size}) ||
            !memchr(start.bytes, '\0', start.size));
}
