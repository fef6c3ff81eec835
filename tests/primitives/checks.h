/* Each primitive against a host loop. */
#ifndef TESTS_PRIMITIVES_CHECKS_H
#define TESTS_PRIMITIVES_CHECKS_H

#include "primitives/array.h"

/* The type and the variant decide the kernels, so one program serves all counts. */
struct trial {
    kiln_type type;
    unsigned variant;
    size_t count;
    uint64_t *seed;
};

typedef void check_function(struct trial trial);

check_function check_reduce, check_place, check_count, check_scan, check_scan_by_key,
    check_reduce_by_key, check_operator;
check_function check_sort, check_sort_by_less, check_merge, check_search;

/* For checks_run(). */
struct rounds {
    uint64_t seed;
    size_t most_elements;
    size_t counts;  /* for each program */
    unsigned share; /* one in this many of each check's variants is run */
};

/* Runs every check on the kiln's family of kernels. The types take turns. */
void checks_run(struct rounds rounds);

#endif
