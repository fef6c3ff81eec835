/* Fifteen weights to try, as 3 by 5 or 5 by 3. */
#ifndef TESTS_FILTER_SAMPLES_H
#define TESTS_FILTER_SAMPLES_H

#include "runtime/group.h"

#define WEIGHTS(values, across, down, ...)                                                         \
    KILN_FILTER_OPTIONS(.weights = (values), .width = (across), .height = (down), __VA_ARGS__)

static const float mixed[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9};
static const float product[] = {1, 2, 3, 2, 4, 6, 4, 8, 12, -1, -2, -3, 8, 16, 24};

#endif
