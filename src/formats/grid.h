/* Rows of numbers as people type them and spreadsheets save them, or a Matrix Market file.
 * docs/commands.md says what is accepted. Numbers are read in the current locale, which must be
 * "C". */
#ifndef FORMATS_GRID_H
#define FORMATS_GRID_H

#include "formats/input_file.h"

enum {
    GRID_LARGEST_FILE = 4 << 20
};

struct grid {
    size_t width, height;
    double *values;             /* in the range of floats, row after row */
    struct format_error remark; /* how an ambiguous file was read, or "" */
};

/* Reads anything. The caller frees grid->values, which is NULL after a failure. */
bool grid_parse(struct input_file file, struct grid *grid, struct format_error *error);

#endif
