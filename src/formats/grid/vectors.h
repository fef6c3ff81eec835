/* Reads a table whose columns are vectors of a known length. */
#ifndef FORMATS_GRID_VECTORS_H
#define FORMATS_GRID_VECTORS_H

#include "formats/grid/rows.h"

/* Fills a zeroed grid from UTF-8, which it may change. */
bool grid_read_vectors(char *text, size_t length, struct grid *grid, struct format_error *error);

#endif
