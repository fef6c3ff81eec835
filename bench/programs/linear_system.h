/* The systems that the solver is timed on, and the answers that a contender must give. */
#ifndef BENCH_LINEAR_SYSTEM_H
#define BENCH_LINEAR_SYSTEM_H

#include "support.h"

#include <stdint.h>
#include <stdlib.h>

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

/* An element of an array that has the system's type. */
static inline double system_get(const linear_system *system, const void *array, size_t i)
{
    return system->is_double ? ((const double *)array)[i] : ((const float *)array)[i];
}

static inline void system_put(const linear_system *system, void *array, size_t i, double value)
{
    if (system->is_double)
        ((double *)array)[i] = value;
    else
        ((float *)array)[i] = (float)value;
}

/* A CSR matrix of the same order and type, with room for so many entries and nothing else. */
static inline linear_system system_with_room(const linear_system *like, size_t entries)
{
    linear_system system = *like;
    system.entries = entries;
    system.values = allocate_zeros(entries, like->element_size);
    system.row_starts = (uint32_t *)allocate_zeros(like->n + 1, sizeof(uint32_t));
    system.columns = (uint32_t *)allocate_zeros(entries, sizeof(uint32_t));
    system.b = system.diagonal = NULL;
    return system;
}

static inline void system_free(const linear_system *system)
{
    free(system->values);
    free(system->row_starts);
    free(system->columns);
    free(system->b);
    free(system->diagonal);
}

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
