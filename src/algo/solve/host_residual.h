/* The residual b - Ax in more precision than the device has, for when its rounding could hide that
 * the tolerance is missed. */
#ifndef ALGO_SOLVE_HOST_RESIDUAL_H
#define ALGO_SOLVE_HOST_RESIDUAL_H

#include "algo/solve/solver.h"

/* Writes the residual of VECTOR_X to VECTOR_R, and returns its norm over that of b. */
double host_residual(kiln_solver *solver);

#endif
