/* Reads a filter's weights from text: rows of numbers as people type them and spreadsheets save
 * them, or a Matrix Market file. docs/commands.md says what is accepted. Numbers are read in the
 * current locale, which must be "C". */
#ifndef FORMATS_GRID_H
#define FORMATS_GRID_H

#include "formats/grid/rows.h"
#include "formats/input_file.h"

enum {
    GRID_LARGEST_FILE = 4 << 20
};

/* The file may hold anything. The caller frees grid->values, which is NULL after a failure. */
bool grid_parse(struct input_file file, struct grid *grid, struct format_error *error);

#endif
