/* Making a solver, and keeping it in step with its matrix. */
#ifndef ALGO_SOLVE_CREATE_H
#define ALGO_SOLVE_CREATE_H

#include "algo/solve/solver.h"

extern const kiln_object_kind solver_kind;

/* Checks that the matrix is still there, and inspects it again if its values have changed. */
void solver_follow_matrix(kiln_solver *solver, struct error *error);

#endif
