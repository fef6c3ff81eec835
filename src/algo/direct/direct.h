/* Solving a system on the host, in f64, with LU factors from SuperLU or LAPACK. Nothing here uses
 * the device. Those libraries, and with them a BLAS, are loaded by the first plan that needs them.
 *
 * A direct solver is planned, which is quick and tells the cost, then factorised, and then solves
 * any number of right-hand sides. */
#ifndef ALGO_DIRECT_DIRECT_H
#define ALGO_DIRECT_DIRECT_H

#include "algo/direct/state.h"

/* Whether a matrix of this size can be planned at all. If not, the status says so, and the caller
 * need not fetch the arrays. */
bool direct_admits(struct direct_solver *direct, size_t n, size_t entries);

/* These set the status. The arrays are not used afterwards. Factorising does nothing unless the
 * status is DIRECT_READY, or if it has been done. */
void direct_plan(struct direct_solver *direct, const struct matrix_arrays *arrays);
void direct_factorise(struct direct_solver *direct);

/* Leaves zeros. */
void direct_free(struct direct_solver *direct);

/* Whether the process can have so many more bytes, and leave half of the machine's to others. */
bool direct_has_memory(double bytes);

#endif
