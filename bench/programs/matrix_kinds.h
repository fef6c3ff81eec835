/* The kinds of sparse matrix that the products are timed on. harness/matrices.py describes them. */
#ifndef BENCH_MATRIX_KINDS_H
#define BENCH_MATRIX_KINDS_H

#include "linear_system.h"

/* A square matrix with about so many random entries, and a random b. */
linear_system matrix_of_kind(const char *kind, size_t entries, bool is_double);

#endif
