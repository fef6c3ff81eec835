/* Making a matrix from what a caller gives. */
#ifndef ALGO_MATRIX_CREATE_H
#define ALGO_MATRIX_CREATE_H

#include "algo/matrix/matrix.h"

/* kiln_matrix_create(), which reports failure under the name `call`. `trial` is NULL, or a change
 * to the kernels' constants that the tuner wants to time. */
kiln_matrix *matrix_create(kiln *k, const char *call, const kiln_matrix_options *options,
                           const struct matrix_tuning *trial);

#endif
