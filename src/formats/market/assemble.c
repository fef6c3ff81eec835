/* Puts entries in row order, adds duplicates and fills in the other triangle. */
#include "formats/market/assemble.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define NO_MEMORY "there is no memory for the matrix"

enum {
    SHORT_ROW = 32,
    COLUMNS_AT_ONCE = 16
};

bool market_check_rows(size_t rows, size_t entry_count, size_t allowed_rows,
                       struct format_error *error)
{
    size_t limit = MAX(MAX(MARKET_FREE_ROWS, allowed_rows), 2 * entry_count);
    return rows <= limit ||
           FORMAT_FAIL(error,
                       "%zu rows are too many for %zu entr%s: most would be empty, and the limit "
                       "is then %zu",
                       rows, entry_count, entry_count == 1 ? "y" : "ies", limit);
}

static void append_to_row(struct market_matrix *matrix, uint32_t row, uint32_t column, double value)
{
    uint32_t at = matrix->row_starts[row + 1]++;
    matrix->column_indices[at] = column;
    matrix->values[at] = value;
}

/* Within a row, the entries keep the file's order. */
static bool group_by_row(const market_entries *entries, int mirror, struct market_matrix *matrix,
                         struct format_error *error)
{
    const struct market_entry *items = entries->items;
    uint32_t *starts = matrix->row_starts = calloc(matrix->rows + 1, sizeof *starts);
    if (!starts)
        return FORMAT_FAIL(error, NO_MEMORY);
    for (size_t i = 0; i < entries->count; i++) {
        starts[items[i].row + 1]++;
        if (mirror && items[i].row != items[i].column)
            starts[items[i].column + 1]++;
    }
    /* Row r's start is stored at index r + 1. Appending the row's entries advances it to the
     * row's end, which is the start of row r + 1. */
    size_t total = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        uint32_t length = starts[row + 1];
        starts[row + 1] = (uint32_t)total;
        total += length;
    }
    if (total > MARKET_MAX_LENGTH)
        return FORMAT_FAIL(error, "both triangles have %zu entries, and the limit is %d", total,
                           MARKET_MAX_LENGTH);
    matrix->column_indices = calloc(total + 1, sizeof *matrix->column_indices);
    matrix->values = calloc(total + 1, sizeof *matrix->values);
    if (!matrix->column_indices || !matrix->values)
        return FORMAT_FAIL(error, NO_MEMORY);
    for (size_t i = 0; i < entries->count; i++) {
        append_to_row(matrix, items[i].row, items[i].column, items[i].value);
        if (mirror && items[i].row != items[i].column)
            append_to_row(matrix, items[i].column, items[i].row, mirror * items[i].value);
    }
    return true;
}

static int compare_entries(const void *one, const void *other)
{
    const struct market_entry *left = one, *right = other;
    if (left->column != right->column)
        return left->column < right->column ? -1 : 1;
    return (left->row > right->row) - (left->row < right->row);
}

/* Both sorts are stable, so that duplicates add up in the same order in both triangles. */
static void sort_short_row(uint32_t *columns, double *values, size_t length)
{
    for (size_t next = 1; next < length; next++) {
        uint32_t column = columns[next];
        double value = values[next];
        size_t at = next;
        for (; at > 0 && columns[at - 1] > column; at--) {
            columns[at] = columns[at - 1];
            values[at] = values[at - 1];
        }
        columns[at] = column;
        values[at] = value;
    }
}

static void sort_long_row(uint32_t *columns, double *values, size_t length,
                          struct market_entry *scratch)
{
    size_t sorted = 1;
    while (sorted < length && columns[sorted - 1] <= columns[sorted])
        sorted++;
    if (sorted == length)
        return;
    for (uint32_t i = 0; i < length; i++)
        scratch[i] = (struct market_entry){i, columns[i], values[i]};
    qsort(scratch, length, sizeof *scratch, compare_entries);
    for (size_t i = 0; i < length; i++) {
        columns[i] = scratch[i].column;
        values[i] = scratch[i].value;
    }
}

/* Overwrites the items. No row is longer than their count, so they serve as scratch for sorting. */
static bool compress(market_entries *entries, int mirror, struct market_matrix *matrix,
                     struct format_error *error)
{
    if (!group_by_row(entries, mirror, matrix, error))
        return false;
    uint32_t *columns = matrix->column_indices;
    double *values = matrix->values;
    uint32_t from = 0, to = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        uint32_t end = matrix->row_starts[row + 1];
        if (end - from <= SHORT_ROW)
            sort_short_row(columns + from, values + from, end - from);
        else
            sort_long_row(columns + from, values + from, end - from, entries->items);
        for (; from < end; to++) {
            columns[to] = columns[from];
            values[to] = values[from];
            for (from++; from < end && columns[from] == columns[to]; from++)
                values[to] += values[from];
        }
        matrix->row_starts[row + 1] = to;
    }
    return true;
}

static bool has_both_triangles(const market_entries *entries)
{
    const struct market_entry *items = entries->items;
    bool lower = false, upper = false;
    for (size_t i = 0; i < entries->count; i++) {
        lower |= items[i].row > items[i].column;
        upper |= items[i].row < items[i].column;
    }
    return lower && upper;
}

static int compare_columns(const void *one, const void *other)
{
    uint32_t left = *(const uint32_t *)one, right = *(const uint32_t *)other;
    return (left > right) - (left < right);
}

static const double *find_value(const struct market_matrix *matrix, uint32_t row, uint32_t column)
{
    uint32_t start = matrix->row_starts[row];
    const uint32_t *found =
        bsearch(&column, matrix->column_indices + start, matrix->row_starts[row + 1] - start,
                sizeof column, compare_columns);
    return found ? matrix->values + (found - matrix->column_indices) : NULL;
}

/* Mirroring a pair that the file gives whole would double it, so its upper half is dropped. */
static bool keep_one_of_each_pair(market_entries *entries, int mirror,
                                  const struct market_matrix *given, struct format_error *error,
                                  size_t *pairs)
{
    struct market_entry *items = entries->items;
    entries->count = 0;
    for (uint32_t row = 0; row < given->rows; row++)
        for (uint32_t at = given->row_starts[row]; at < given->row_starts[row + 1]; at++) {
            uint32_t column = given->column_indices[at];
            double value = given->values[at];
            const double *mirrored = column > row ? find_value(given, column, row) : NULL;
            if (!mirrored)
                items[entries->count++] = (struct market_entry){row, column, value};
            else if (*mirrored == mirror * value || (isnan(*mirrored) && isnan(value)))
                ++*pairs;
            else
                return FORMAT_FAIL(error,
                                   "the banner says %ssymmetric, but entry (%u, %u) is %.17g and "
                                   "(%u, %u) is %.17g; give one triangle, or say general",
                                   mirror < 0 ? "skew-" : "", row + 1, column + 1, value,
                                   column + 1, row + 1, *mirrored);
        }
    return true;
}

bool market_assemble_sparse(market_entries *entries, int mirror, struct market_matrix *matrix,
                            struct format_error *error)
{
    if (mirror && has_both_triangles(entries)) {
        struct market_matrix given = *matrix;
        bool agrees =
            compress(entries, 0, &given, error) &&
            keep_one_of_each_pair(entries, mirror, &given, error, &matrix->pairs_given_twice);
        market_free(&given);
        if (!agrees)
            return false;
    }
    return compress(entries, mirror, matrix, error);
}

/* A few columns at a time, so that each cache line is written once. */
static void transpose(const double *from, struct market_matrix *matrix)
{
    size_t rows = matrix->rows, columns = matrix->columns;
    for (size_t first = 0; first < columns; first += COLUMNS_AT_ONCE)
        for (size_t row = 0; row < rows; row++)
            for (size_t column = first; column < MIN(first + COLUMNS_AT_ONCE, columns); column++)
                matrix->values[row * columns + column] = from[column * rows + row];
}

static void unfold(const double *from, int mirror, struct market_matrix *matrix)
{
    size_t n = matrix->rows;
    for (size_t column = 0; column < n; column++)
        for (size_t row = column + (mirror < 0); row < n; row++, from++) {
            matrix->values[row * n + column] = *from;
            matrix->values[column * n + row] = mirror * *from;
        }
}

bool market_assemble_dense(const double *values, size_t count, int mirror,
                           struct market_matrix *matrix, struct format_error *error)
{
    matrix->values = calloc(matrix->rows * matrix->columns + 1, sizeof *matrix->values);
    if (!matrix->values)
        return FORMAT_FAIL(error, NO_MEMORY);
    if (mirror)
        unfold(values, mirror, matrix);
    else if (count > 0)
        transpose(values, matrix);
    return true;
}
