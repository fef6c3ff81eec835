/* The systems that the solver is timed on, and the answers that a contender must give. */
#ifndef BENCH_LINEAR_SYSTEM_H
#define BENCH_LINEAR_SYSTEM_H

#include "support.h"

#include <stdint.h>

/* In host memory. `values` and `b` hold doubles or floats. */
typedef struct linear_system {
    bool is_double;
    size_t element_size;
    size_t n;
    size_t entries;
    void *values;
    uint32_t *row_starts; /* NULL for a dense matrix, which lies row after row */
    uint32_t *columns;
    void *b;
    double *diagonal;
} linear_system;

/* Random, not symmetric, and so barely dominant that Jacobi gains 0.1% an iteration. */
linear_system system_dense(size_t n, bool is_double);
/* The 7-point Laplacian on a cube. */
linear_system system_grid(size_t side, bool is_double);

/* Plain loops in double precision, which start from zero. The caller frees the result. */
double *reference_product(const linear_system *system); /* Ab */
double *reference_jacobi(const linear_system *system, size_t iterations);
double *reference_cg(const linear_system *system, size_t iterations);

/* |result - expected| / |expected| in the 2-norm; `result` has the system's type. */
double relative_error(const linear_system *system, const void *result, const double *expected);

#endif
