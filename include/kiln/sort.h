/* Sorting, merging and searching. kiln/primitives.h has the rules that they follow.
 *
 * Numbers are in ascending order by default. -0 equals 0. All NaNs are equal, and come last in both
 * directions. `less` replaces that order: it is an expression that tells whether `a` comes before
 * `b`, and must be consistent, as qsort()'s function must. Keys may then be vectors or structs. */
#ifndef KILN_SORT_H
#define KILN_SORT_H

#include <kiln/variables.h>

typedef struct kiln_sort_options {
    size_t struct_size;

    /* At most one of these. `values` are of any type, and move with their keys. `permutation` holds
     * integers of 32 or 64 bits, and gets the index that each key had before. */
    cl_mem values;
    cl_mem permutation;

    /* Ascending indexes, of 32 or 64 bits. The keys from each up to the next are sorted on their
     * own. Those before the first, and from the last on, stay where they are. */
    cl_mem segments;

    bool descending;
    const char *less;
    const kiln_variables *variables;
    const char *source;
    const char *type_name;
    const kiln_when *when;
} kiln_sort_options;

#define KILN_SORT_OPTIONS(...) KILN_SIZED_(kiln_sort_options, __VA_ARGS__)

/* Sorts in place. Equal keys keep their order. */
KILN_API cl_int kiln_sort(kiln *k, cl_mem keys, const kiln_sort_options *options);

typedef struct kiln_merge_options {
    size_t struct_size;
    cl_mem first_values, second_values, out_values; /* all or none; they move with their keys */

    /* The order that the inputs are in. */
    bool descending;
    const char *less;
    const kiln_variables *variables;
    const char *source;
    const char *type_name;
    const kiln_when *when;
} kiln_merge_options;

#define KILN_MERGE_OPTIONS(...) KILN_SIZED_(kiln_merge_options, __VA_ARGS__)

/* Merges two sorted buffers of any lengths. Of equal keys, those of `first` come first. */
KILN_API cl_int kiln_merge(kiln *k, cl_mem first, cl_mem second, cl_mem out,
                           const kiln_merge_options *options);

typedef struct kiln_search_options {
    size_t struct_size;
    bool upper; /* the index after any equal keys, and not before them */

    /* The order that `sorted` is in. */
    bool descending;
    const char *less;
    const kiln_variables *variables;
    const char *source;
    const char *type_name;
    const kiln_when *when;
} kiln_search_options;

#define KILN_SEARCH_OPTIONS(...) KILN_SIZED_(kiln_search_options, __VA_ARGS__)

/* For each of `keys`, writes the first index at which it could be inserted into `sorted`, which may
 * have any length. `out` holds integers of 32 or 64 bits, and may be `keys`. */
KILN_API cl_int kiln_search(kiln *k, cl_mem sorted, cl_mem keys, cl_mem out,
                            const kiln_search_options *options);

#endif
