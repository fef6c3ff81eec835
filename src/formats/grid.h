/* Reads a filter's weights, or vectors, from text: rows of numbers as people type them and
 * spreadsheets save them. Weights may also be Matrix Market. docs/commands.md says what is
 * accepted. Numbers are read in the current locale, which must be "C". */
#ifndef FORMATS_GRID_H
#define FORMATS_GRID_H

#include "formats/grid/rows.h"
#include "formats/input_file.h"

enum {
    GRID_LARGEST_FILE = 4 << 20,
    GRID_LARGEST_VECTOR_FILE = 1 << 30
};

/* The file may hold anything. The caller frees grid->values, which is NULL after a failure. */
bool grid_parse(struct input_file file, struct grid *grid, struct format_error *error);

/* The same for columns that should have `length` rows, or one row of that length. The caller checks
 * the shape. */
bool grid_parse_vectors(struct input_file file, size_t length, struct grid *grid,
                        struct format_error *error);

/* An input_file_filter for that: whether the file is text, and within the limit. */
bool grid_may_hold_vectors(struct input_file start);

#endif
