/* Checking the products of a sparse matrix against plain loops in double precision. */
#ifndef BENCH_PRODUCT_CHECK_H
#define BENCH_PRODUCT_CHECK_H

#include "linear_system.h"

/* A vector that is a sum of terms, and the sum of their sizes, which bounds its rounding. */
typedef struct expected_vector {
    double *values, *sizes;
} expected_vector;

/* Ab, or A(Ab) if `twice`. */
expected_vector expect_product(const linear_system *a, bool twice);
void expected_free(expected_vector expected);

/* Whether every `stride`-th element of `y`, which has a's type, is `factor` times the expected. */
bool vector_is_right(const linear_system *a, expected_vector expected, const void *y, size_t stride,
                     double factor);

/* Whether the rows of `square` have rising columns, and its product with a's b is the expected. */
bool square_is_right(const linear_system *a, expected_vector expected, const linear_system *square);

#endif
