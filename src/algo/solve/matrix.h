/* The solver's matrix on the device. */
#ifndef ALGO_SOLVE_MATRIX_H
#define ALGO_SOLVE_MATRIX_H

#include "algo/solve/solver.h"

/* Checks the matrix in the options, uploads it, and fills in `solver->matrix`. */
cl_int matrix_prepare(kiln_solver *solver, const kiln_solver_options *options, struct error *error);

#endif
