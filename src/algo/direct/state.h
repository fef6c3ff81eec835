/* What a direct solver holds. */
#ifndef ALGO_DIRECT_STATE_H
#define ALGO_DIRECT_STATE_H

#include "algo/direct/host_matrix.h"
#include "base/buffer.h"

enum direct_status {
    DIRECT_READY,
    DIRECT_SINGULAR,    /* by its pattern, or a pivot is exactly zero */
    DIRECT_TOO_LARGE,   /* for the memory, or for the library's indexes */
    DIRECT_UNAVAILABLE, /* the library is missing */
};

struct direct_cost {
    double operations, bytes; /* of the factorisation */
};

/* Starts as zeros, and must not move once it is planned. */
struct direct_solver {
    enum direct_status status;
    struct buffer reason; /* for any other status than DIRECT_READY, as a clause */
    size_t spare_row;     /* a row that makes the pattern singular, or SIZE_MAX */
    struct direct_cost cost;
    bool is_factorised;

    struct host_matrix matrix;
    struct factors *factors;
    struct refinement *refinement;
};

#endif
