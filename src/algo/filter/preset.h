/* The named weights, such as "gaussian:2". */
#ifndef ALGO_FILTER_PRESET_H
#define ALGO_FILTER_PRESET_H

#include "base/array.h"
#include "base/error.h"

/* A rectangle of weights, row after row. */
struct weight_grid {
    ARRAY(double) values;
    size_t width, height;
    bool detects_edges; /* such a preset gives absolute values by default */
};

/* Fills an empty grid. */
cl_int preset_make(const char *preset, struct weight_grid *grid, struct error *error);

#endif
