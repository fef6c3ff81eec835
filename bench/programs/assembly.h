/* Making a large sparse matrix from a function that gives one row. */
#ifndef BENCH_ASSEMBLY_H
#define BENCH_ASSEMBLY_H

#include "linear_system.h"

typedef struct matrix_recipe {
    size_t n;
    size_t longest; /* no row has more entries */
    /* Writes a row's columns, rising, and returns their number. Unless it `writes_values`, those
     * are random, from -1 to 1. Several threads call it, twice for each row. */
    size_t (*row)(const struct matrix_recipe *self, size_t row, uint32_t *columns, double *values);
    bool writes_values;

    size_t side, dimensions; /* of a grid, whose first axis runs fastest */
    const void *details;     /* whatever else `row` needs */
} matrix_recipe;

/* In CSR, with a random b from -1 to 1 and no `diagonal`. */
linear_system assemble(const matrix_recipe *recipe, bool is_double);

/* The same 64 bits for the same key. */
static inline uint64_t random_bits(uint64_t key)
{
    key = (key + 1) * 0x9e3779b97f4a7c15;
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
    key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
    return key ^ (key >> 31);
}

/* From 0 to below 1. */
static inline double random_fraction(uint64_t key)
{
    return (double)(random_bits(key) >> 11) * 0x1p-53;
}

#endif
