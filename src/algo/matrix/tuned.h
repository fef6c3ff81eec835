/* The constants that a matrix's kernels are built with: the defaults, the tuning cases, and the use
 * of their stored winners. */
#ifndef ALGO_MATRIX_TUNED_H
#define ALGO_MATRIX_TUNED_H

#include "algo/matrix/matrix.h"
#include "algo/tune/cases.h"

/* Smaller dense matrices belong to no case. */
#define LEAST_DENSE_ROWS 4096
#define MOST_CHANGES 6

/* A case's `details`. Each candidate is a change to the default constants, in which a zero keeps
 * the constant as it is. The first changes nothing. */
struct matrix_class {
    bool is_csr;
    struct matrix_tuning for_gpu[MOST_CHANGES], for_cpu[MOST_CHANGES];
};

/* The last has no name. */
extern const struct tuning_case matrix_cases[];

/* The case's candidates for this device. */
const struct matrix_tuning *tuning_candidates(const kiln *k, const struct tuning_case *tuning_case);

/* Whether a matrix gets the kernels for GPUs, given the option `tuned_for`. */
bool tuning_is_for_gpu(const kiln *k, cl_device_type tuned_for, struct error *error);

/* Completes the constants of a matrix whose sizes and `for_gpu` are known. The defaults are changed
 * by `trial`, or if that is NULL, by the stored winner of the case that the matrix belongs to. */
void tuning_choose(kiln_matrix *matrix, const struct matrix_tuning *trial);

#endif
