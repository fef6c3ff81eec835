/* Decodes a weights file, and passes the text to the reader of rows or of Matrix Market. */
#include "formats/grid.h"

#include "base/buffer.h"
#include "formats/market.h"

#include <float.h>
#include <iconv.h>
#include <math.h>
#include <string.h>

/* Writes the file as UTF-8 to `text`, which is zeroed and longer than twice the file. */
static bool decode(struct bytes file, char *text, struct format_error *error)
{
    char *end = text;
    if (bytes_start_with(file, "\xff\xfe") || bytes_start_with(file, "\xfe\xff")) {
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
    if (!text)
        return FORMAT_FAIL(error, "there is no memory for the text");
    grid_tokens tokens = {0};
    bool is_read = decode((struct bytes){(const char *)file.bytes, file.size}, text, error);
    if (is_read) {
        replace_typographic_signs(text);
        is_read = is_market(text)
                      ? read_market(text, grid, error)
                      : grid_tokenize(text, &tokens, error) && grid_arrange(&tokens, grid, error);
    }
    ARRAY_FREE(&tokens);
    free(text);
    if (!is_read)
        *grid = (struct grid){0};
    return is_read;
}
