/* The filter's tuning cases, and the use of their stored winners. */
#ifndef ALGO_FILTER_TUNED_H
#define ALGO_FILTER_TUNED_H

#include "algo/filter/tiling.h"
#include "algo/tune/cases.h"

#define MOST_TILINGS 8

/* A case's `details`: square weights of one size on one kind of pixel. */
struct filter_class {
    uint32_t side, channels;
    enum filter_pass pass;
    const struct tiling *for_gpu; /* the candidates; the list ends with zeros */
};

/* The last has no name. */
extern const struct tuning_case filter_cases[];

/* A case's candidates: the default, then the others that the device allows. Returns their count. */
size_t tiling_candidates(const kiln *k, const struct tuning_case *tuning_case,
                         struct tiling all[MOST_TILINGS]);

/* The stored winner of the case that the shape belongs to, or else the default. */
struct tiling tiling_choose(kiln *k, const struct filter_shape *shape, enum filter_pass pass);

#endif
