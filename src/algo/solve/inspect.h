/* One pass over a new matrix, which finds its faults and the properties that choose a method. */
#ifndef ALGO_SOLVE_INSPECT_H
#define ALGO_SOLVE_INSPECT_H

#include "algo/solve/solver.h"

/* Fills in `solver->findings` and the inverse of the diagonal. */
void inspect_matrix(kiln_solver *solver, struct error *error);

#endif
