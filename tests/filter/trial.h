/* Filtering a random frame, and comparing the result with a loop in double precision. */
#ifndef TESTS_FILTER_TRIAL_H
#define TESTS_FILTER_TRIAL_H

#include "runtime/group.h"

#include <kiln/filter.h>

/* What costs a compile. */
struct variant {
    cl_device_type tuned_for;
    kiln_type type;
    unsigned channels;
    size_t width, height, anchor_x; /* of the weights */
    bool is_separable, keeps_alpha;
    bool is_unaligned; /* in a GPU's tuning: some buffer's rows are not whole vectors apart */
    kiln_type to_type; /* by default, `type` */
    bool weights_by_alpha, is_absolute;
};

enum route {
    HOST_TO_HOST,
    IN_PLACE,
    IN_STRIPS,
    IN_STRIPS_IN_PLACE,
    HOST_TO_BUFFER,
    BUFFER_TO_HOST,
    BUFFER_TO_BUFFER,
    ROUTE_COUNT
};

enum content {
    ANY_NUMBERS,
    EXACT_SUMS, /* weights of 1.5 and -0.5 give ties and overflows, and no error is allowed */
    SOME_NANS,  /* in floats */
    NO_NEGATIVE_WEIGHTS,
    IDENTITY,
    EQUAL_WEIGHTS, /* with some NaNs too */
    CONTENT_COUNT
};

struct trial {
    struct variant variant;
    size_t width, height;
    kiln_border border;
    enum route route; /* an unaligned variant takes one with a buffer in its place */
    enum content content;
};

/* The weights, the anchor's row, the pixels and the pitches come from the seed. */
void trial_run(struct trial trial, uint64_t *seed);

#endif
