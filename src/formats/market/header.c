/* Reads the banner and the size line. */
#include "formats/market/header.h"

#include <string.h>

/* Finds the next word among `names`, which end with NULL. */
static bool take_choice(struct text *text, const char *const *names, const char *expected,
                        size_t *choice)
{
    struct text_word word = text_take_word(text);
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcmp(word.text, names[*choice]) == 0)
            return true;
    if (strcmp(word.text, "complex") == 0 || strcmp(word.text, "hermitian") == 0)
        return TEXT_FAIL(text, "%s matrices are not supported, only real ones", word.text);
    if (!*word.text)
        return TEXT_FAIL(text, "the banner ends where it needs %s", expected);
    return TEXT_FAIL(text, "the banner has '%s' where it needs %s", word.text, expected);
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool read_banner(struct text *text, struct market_header *header)
{
    struct text_word word = text_take_word(text);
    size_t marks = strspn(word.text, "%");
    if (marks > 0 && !word.text[marks])
        word = text_take_word(text);
    if (marks == 0 || strcmp(word.text + strspn(word.text, "%"), "matrixmarket") != 0)
        return TEXT_FAIL(text, "this is no Matrix Market file, which starts with a line such as "
                               "'%%%%MatrixMarket matrix coordinate real general'");
    static const enum market_field fields[] = {MARKET_REAL, MARKET_REAL, MARKET_INTEGER,
                                               MARKET_INTEGER, MARKET_PATTERN};
    size_t object, format, field, symmetry;
    if (!take_choice(text, NAMES("matrix", "vector"), "matrix or vector", &object) ||
        !take_choice(text, NAMES("array", "coordinate"), "coordinate or array", &format) ||
        !take_choice(text, NAMES("real", "double", "integer", "unsigned-integer", "pattern"),
                     "real, integer or pattern", &field) ||
        !take_choice(text, NAMES("skew-symmetric", "general", "symmetric"),
                     "general, symmetric or skew-symmetric", &symmetry))
        return false;
    *header = (struct market_header){
        .is_vector = object == 1,
        .is_sparse = format == 1,
        .field = fields[field],
        .mirror = (int)symmetry - 1,
        .columns = 1,
    };
    if (header->field == MARKET_PATTERN && (!header->is_sparse || header->mirror < 0))
        return TEXT_FAIL(text, "a pattern has no values, so it cannot be %s",
                         header->is_sparse ? "skew-symmetric" : "an array");
    return text_end_line(text, "the banner");
}

static bool read_sizes(struct text *text, struct market_header *header)
{
    if (!text_next_line(text))
        return TEXT_FAIL(text, "the file ends before its size line");
    header->size_line = text->line;
    size_t entries = 0;
    if (!text_take_whole(text, "the number of rows", 0, MARKET_MAX_LENGTH, &header->rows) ||
        (!header->is_vector &&
         !text_take_whole(text, "the number of columns", 0, MARKET_MAX_LENGTH, &header->columns)) ||
        (header->is_sparse &&
         !text_take_whole(text, "the number of entries", 0, MARKET_MAX_LENGTH, &entries)))
        return false;
    uint64_t rows = header->rows;
    if (header->mirror && rows != header->columns)
        return TEXT_FAIL(text, "a matrix with symmetry must be square, but this is %zu x %zu",
                         header->rows, header->columns);
    if (header->is_sparse)
        header->entries = entries;
    else if (header->mirror)
        header->entries = rows * (header->mirror > 0 ? rows + 1 : rows - 1) / 2;
    else
        header->entries = rows * header->columns;
    return text_end_line(text, "the sizes");
}

bool market_read_header(struct text *text, struct market_header *header)
{
    return read_banner(text, header) && read_sizes(text, header);
}
