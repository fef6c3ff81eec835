/* The second step in reading rows of numbers: the tokens become a rectangle of values. */
#ifndef FORMATS_GRID_ROWS_H
#define FORMATS_GRID_ROWS_H

#include "formats/grid/tokens.h"

struct grid {
    size_t width, height;
    double *values;             /* in the range of floats, row after row */
    struct format_error remark; /* how an ambiguous file was read, or "" */
};

/* Fills a zeroed grid. It marks more row ends in the tokens as it finds them. */
bool grid_arrange(const grid_tokens *tokens, struct grid *grid, struct format_error *error);

#endif
