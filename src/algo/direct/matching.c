/* A maximum matching of columns to rows, by Pothen and Fan's method: depth-first searches for
 * augmenting paths, in phases that each visit a row at most once. */
#include "algo/direct/matching.h"

#include <stdlib.h>

#define UNMATCHED (-1)

struct matching {
    const struct host_matrix *matrix;
    int phase;
    int *column_of, *last_phase; /* of each row */
    int *is_matched;             /* of each column */
    int *unseen;                 /* in each column, the first place whose row may be unmatched */
    int *path, *path_rows;       /* the columns of a search, and the row that each would take */
    int *tried;                  /* how many rows each column of the path has tried */
};
#define MATCHING_ARRAYS 7

static int find_unmatched_row(struct matching *matching, int column)
{
    const struct host_matrix *matrix = matching->matrix;
    for (int *place = &matching->unseen[column]; *place < matrix->starts[column + 1]; ++*place)
        if (matching->column_of[matrix->rows[*place]] == UNMATCHED)
            return matrix->rows[*place];
    return UNMATCHED;
}

/* Phases take turns in their direction, which avoids the method's slow cases. */
static int find_unvisited_row(struct matching *matching, int depth)
{
    const struct host_matrix *matrix = matching->matrix;
    int start = matrix->starts[matching->path[depth]];
    int length = matrix->starts[matching->path[depth] + 1] - start;
    while (matching->tried[depth] < length) {
        int i = matching->tried[depth]++;
        int row = matrix->rows[start + (matching->phase % 2 ? i : length - 1 - i)];
        if (matching->last_phase[row] != matching->phase) {
            matching->last_phase[row] = matching->phase;
            return row;
        }
    }
    return UNMATCHED;
}

static bool augment(struct matching *matching, int column)
{
    matching->path[0] = column;
    matching->tried[0] = 0;
    for (int depth = 0; depth >= 0;) {
        int row = find_unmatched_row(matching, matching->path[depth]);
        if (row != UNMATCHED) {
            matching->path_rows[depth] = row;
            matching->last_phase[row] = matching->phase;
            for (; depth >= 0; depth--)
                matching->column_of[matching->path_rows[depth]] = matching->path[depth];
            return true;
        }
        row = find_unvisited_row(matching, depth);
        if (row == UNMATCHED) {
            depth--;
        } else {
            matching->path_rows[depth++] = row;
            matching->path[depth] = matching->column_of[row];
            matching->tried[depth] = 0;
        }
    }
    return false;
}

static void match_diagonal(struct matching *matching)
{
    const struct host_matrix *matrix = matching->matrix;
    for (int column = 0; column < matrix->n; column++) {
        matching->unseen[column] = matrix->starts[column];
        for (int place = matrix->starts[column]; place < matrix->starts[column + 1]; place++)
            matching->is_matched[column] |= matrix->rows[place] == column;
        matching->column_of[column] = matching->is_matched[column] ? column : UNMATCHED;
    }
}

static void match_rest(struct matching *matching)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        matching->phase++;
        for (int column = 0; column < matching->matrix->n; column++)
            if (!matching->is_matched[column] && augment(matching, column))
                matching->is_matched[column] = has_grown = true;
    }
}

bool matching_find_spare_row(const struct host_matrix *matrix, size_t *row)
{
    size_t n = (size_t)matrix->n;
    int *memory = calloc(n, MATCHING_ARRAYS * sizeof *memory);
    int *lengths = host_matrix_row_lengths(matrix);
    bool has_memory = memory && lengths;
    if (has_memory) {
        struct matching matching = {.matrix = matrix,
                                    .column_of = memory,
                                    .last_phase = memory + n,
                                    .is_matched = memory + 2 * n,
                                    .unseen = memory + 3 * n,
                                    .path = memory + 4 * n,
                                    .path_rows = memory + 5 * n,
                                    .tried = memory + 6 * n};
        match_diagonal(&matching);
        match_rest(&matching);
        *row = SIZE_MAX;
        for (size_t i = 0; i < n; i++)
            if (matching.column_of[i] == UNMATCHED &&
                (*row == SIZE_MAX || (!lengths[i] && lengths[*row])))
                *row = i;
    }
    free(memory);
    free(lengths);
    return has_memory;
}
