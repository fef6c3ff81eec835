/* Histograms. kiln/primitives.h has the rules that they follow. */
#ifndef KILN_HISTOGRAM_H
#define KILN_HISTOGRAM_H

#include <kiln/variables.h>

typedef struct kiln_histogram_options {
    size_t struct_size;

    /* Even bins, from `low` up to but not including `high`. For integers both are whole numbers,
     * and the bins are exact. By default, integers have a bin each from 0 on, and floating-point
     * numbers are binned from 0 to 1. */
    double low, high;

    /* In their place: ascending edges, one more than there are bins. A bin has its lower edge. */
    cl_mem edges;

    /* An expression of `x` that is binned in each element's place, as `map_type`. That is by
     * default the type of the edges, or else of the elements. With it, elements are of any type. */
    const char *map;
    kiln_type map_type;

    const kiln_variables *variables;
    const char *source;
    const char *type_name;
    const kiln_when *when;
} kiln_histogram_options;

#define KILN_HISTOGRAM_OPTIONS(...) KILN_SIZED_(kiln_histogram_options, __VA_ARGS__)

/* Sets each element of `counts` to the number of elements in that bin. They are integers of 32 or
 * 64 bits, and there are from 1 to 2^24 of them. NaN, and what lies in no bin, is not counted. */
KILN_API cl_int kiln_histogram(kiln *k, cl_mem x, cl_mem counts,
                               const kiln_histogram_options *options);

#endif
