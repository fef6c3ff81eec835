/* Matrices that are given as triplets.
 *
 * The triplets are sorted once, stably, and those of one place become one entry. The matrix keeps
 * `triplet_order`, the index that each sorted triplet was given at. If there were repeats, it also
 * keeps `triplet_starts`, which tells where each entry's triplets begin in that order. */
#ifndef ALGO_MATRIX_TRIPLETS_H
#define ALGO_MATRIX_TRIPLETS_H

#include "algo/matrix/storage.h"

/* Gives a matrix whose type and sizes are set its CSR arrays. `values` has been checked by
 * storage_check_given(). Failure sticks on the kiln under the name `call`, or is left in `error`.
 */
void triplets_take(kiln_matrix *matrix, const char *call, const kiln_matrix_options *options,
                   struct given_array values, struct error *error);

/* Replaces the values of a matrix that was made so. */
void triplets_take_values(kiln_matrix *matrix, const char *call, struct given_array values,
                          struct error *error);

#endif
