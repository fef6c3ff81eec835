/* Making a solver. */
#ifndef ALGO_SOLVE_CREATE_H
#define ALGO_SOLVE_CREATE_H

#include "algo/solve/solver.h"

extern const kiln_object_kind solver_kind;

/* `trial` is a change to the kernels' constants that the tuner is timing. If it is NULL, the stored
 * winner for this class of matrices is used. */
kiln_solver *solver_create(kiln *k, const kiln_solver_options *options,
                           const struct solver_tuning *trial);

#endif
