/* Reads a file's entries, and checks them against what its header promised. */
#include "formats/market.h"
#include "formats/market/assemble.h"
#include "formats/market/header.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The file's entries so far. Only one of the two arrays is used. */
struct market_body {
    market_entries sparse;
    ARRAY(double) dense;
};

/* Makes sure that one more entry is allowed, and that its array can hold it. */
static bool reserve_entry(struct text *text, const struct market_header *header,
                          struct market_body *body)
{
    size_t count = body->sparse.count + body->dense.count;
    if (count == header->entries)
        return TEXT_FAIL(text, "there are more entries than the %" PRIu64 " that line %zu promises",
                         header->entries, header->size_line);
    return count < body->sparse.capacity + body->dense.capacity ||
           (header->is_sparse ? ARRAY_RESERVE(&body->sparse, 1) : ARRAY_RESERVE(&body->dense, 1)) ||
           TEXT_FAIL(text, "there is no memory for %zu entries", count + 1);
}

static bool take_value(struct text *text, enum market_field field, double *value)
{
    *value = 1;
    if (field == MARKET_PATTERN)
        return true;
    if (!text_take_real(text, "the value", value))
        return false;
    return field == MARKET_REAL || *value == floor(*value) ||
           TEXT_FAIL(text, "the value is no whole number, but the banner says integer");
}

static bool read_sparse_line(struct text *text, const struct market_header *header,
                             struct market_body *body)
{
    size_t row = 1, column = 1;
    double value;
    if (!reserve_entry(text, header, body) ||
        !text_take_whole(text, "the row", 1, header->rows, &row) ||
        (!header->is_vector && !text_take_whole(text, "the column", 1, header->columns, &column)) ||
        !take_value(text, header->field, &value))
        return false;
    if (header->mirror < 0 && row == column && value != 0)
        return TEXT_FAIL(text, "a skew-symmetric matrix has only zeros on its diagonal");
    body->sparse.items[body->sparse.count++] =
        (struct market_entry){(uint32_t)row - 1, (uint32_t)column - 1, value};
    return text_end_line(text, header->field == MARKET_PATTERN ? "a pattern's entry" : "the value");
}

/* Several values on a line may be meant as a row, and would be read as part of a column. That is
 * harmless only in a vector. */
static bool read_dense_line(struct text *text, const struct market_header *header,
                            struct market_body *body)
{
    do {
        if (!reserve_entry(text, header, body) ||
            !take_value(text, header->field, &body->dense.items[body->dense.count]))
            return false;
        body->dense.count++;
    } while ((header->rows == 1 || header->columns == 1) && !text_line_is_over(text));
    return text_end_line(text, "the value; an array has one a line, column after column");
}

static bool read_entries(struct text *text, const struct market_header *header,
                         struct market_body *body)
{
    while (text_next_line(text))
        if (!(header->is_sparse ? read_sparse_line : read_dense_line)(text, header, body))
            return false;
    size_t count = body->sparse.count + body->dense.count;
    if (count < header->entries)
        return TEXT_FAIL(
            text, "the file ends after %zu of the %" PRIu64 " entries that line %zu promises",
            count, header->entries, header->size_line);
    return !text->has_failed;
}

static bool assemble(const struct text *text, const struct market_header *header,
                     struct market_body *body, size_t allowed_rows, struct market_matrix *matrix)
{
    *matrix = (struct market_matrix){.rows = header->rows, .columns = header->columns};
    if (!header->is_sparse)
        return market_assemble_dense(body->dense.items, body->dense.count, header->mirror, matrix,
                                     text->error);
    struct format_error cause;
    if (!market_check_rows(header->rows, body->sparse.count, allowed_rows, &cause))
        return FORMAT_FAIL(text->error, "line %zu: %s", header->size_line, cause.text);
    return market_assemble_sparse(&body->sparse, header->mirror, matrix, text->error);
}

bool market_read(FILE *stream, size_t allowed_rows, struct market_matrix *matrix,
                 struct format_error *error)
{
    *matrix = (struct market_matrix){0};
    struct text text;
    struct market_header header;
    struct market_body body = {0};
    bool is_read = text_open(&text, stream, error) && market_read_header(&text, &header) &&
                   read_entries(&text, &header, &body) &&
                   assemble(&text, &header, &body, allowed_rows, matrix);
    ARRAY_FREE(&body.sparse);
    ARRAY_FREE(&body.dense);
    text_close(&text);
    if (!is_read)
        market_free(matrix);
    return is_read;
}

bool market_parse(struct bytes text, size_t allowed_rows, struct market_matrix *matrix,
                  struct format_error *error)
{
    *matrix = (struct market_matrix){0};
    FILE *stream = fmemopen((void *)text.data, text.size, "r");
    if (!stream)
        return FORMAT_FAIL(error, "there is no memory for the text");
    bool is_read = market_read(stream, allowed_rows, matrix, error);
    fclose(stream);
    return is_read;
}
